from django.db import models

from documents.models import Document


class Message(models.Model):
    """A document that is an e-mail message: its heading, and how far it has been opened."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="mail")
    sender = models.CharField(max_length=300, blank=True)
    subject = models.CharField(max_length=500, blank=True)
    sent_at = models.DateTimeField(null=True)

    # What its uploader asked for its attachments.
    date = models.DateField(null=True)
    process = models.CharField(max_length=200, blank=True)
    retention_only = models.BooleanField(default=False)

    next_place = models.PositiveIntegerField(null=True, default=0)  # None once it has been opened.
    failed = models.BooleanField(default=False)
    to_check = models.BooleanField(default=False)  # Something was refused, and nobody has dealt with that.
    is_cover = models.BooleanField(default=False)  # It has documents, and nothing else that may be one.

    class Meta:
        indexes = [models.Index(fields=["document"], name="mail_to_check", condition=models.Q(to_check=True))]

    def __str__(self) -> str:
        return str(self.pk)


class Attachment(models.Model):
    """A file in a message's original, with the document that it became or the reason why it became none."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="attachments", db_index=False)
    place = models.PositiveIntegerField()
    name = models.CharField(max_length=1024, blank=True)
    size = models.PositiveBigIntegerField()
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="arrivals")
    reason = models.CharField(max_length=32, blank=True, db_index=True)
    wanted = models.BooleanField(default=False)  # A person says that this decoration is a document.
    # False if its bytes were already a document of another unit, whose users must not learn the heading.
    keeps_heading = models.BooleanField(default=True)

    forwarded_sender = models.CharField(max_length=300, blank=True)
    forwarded_subject = models.CharField(max_length=500, blank=True)
    forwarded_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "place"], name="one_attachment_a_place")]

    def __str__(self) -> str:
        return f"{self.message_id} #{self.place}"
