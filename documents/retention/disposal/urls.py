from django.urls import path

from documents.retention.disposal.views import actions, pages, papers

urlpatterns = [
    path("", pages.batches, name="disposal"),
    path("new/", actions.new, name="disposal-new"),
    path("organisation/", pages.organisation, name="disposal-organisation"),
    path("<int:pk>/", pages.batch_page, name="disposal-batch"),
    path("<int:pk>/act/", actions.act, name="disposal-act"),
    path("<int:pk>/progress/", pages.progress, name="disposal-progress"),
    path("<int:pk>/list/", papers.listing, name="disposal-list"),
    path("<int:pk>/notice/", papers.notice, name="disposal-notice"),
    path("<int:pk>/certificate/", papers.certificate, name="disposal-certificate"),
]
