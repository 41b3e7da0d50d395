"""Each message is taken once, whatever people, servers and workers do."""

import threading
import time
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from core.errors import ConflictError, UnavailableError
from core.jobs import drain
from core.models import Job, Unit
from core.units import unit_named
from documents.bin import bin_documents
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.jobs import READ
from documents.mailboxes import imap, jobs, taking
from documents.mailboxes.health import failing_count
from documents.mailboxes.managing import pause_mailbox
from documents.mailboxes.models import Arrival, Mailbox
from documents.models import Document
from documents.storage.files import original_name, stored_bytes
from documents.units import merge_unit, remove_unit, rename_unit
from tests.documents.mailboxes.conftest import act, check
from tests.mail_servers import message

MARKED = {"\\Seen", "Triagem"}
DAY = 24 * 3600


def stored():
    return [stored_bytes(original_name(one.sha256)) for one in Document.with_binned.order_by("uploaded_at")]


def states():
    return list(Arrival.objects.order_by("uid").values_list("state", flat=True))


def spying(name):
    return patch.object(imap.Folder, name, autospec=True, side_effect=getattr(imap.Folder, name))


def test_messages_are_stored_whole_in_the_unit_and_marked(account, add):
    sent = [message(("a.pdf", bytes(range(256)) * 6000)), message()]
    account.deliver(*sent)
    mailbox = check(add(unit="São Paulo"))
    assert (mailbox.fault, stored(), account.flags()) == ("", sent, [MARKED] * 2)
    assert set(Document.objects.values_list("unit", "kind", "uploaded_by")) == {("São Paulo", "eml", None)}
    assert Job.objects.get(queue="notify").not_before > timezone.now()
    with spying("download") as download:
        check(mailbox)
    assert not download.called


def test_people_s_flags_decide_nothing_and_nothing_is_expunged(account, add):
    mailbox = check(add())
    account.deliver(message(), flags="\\Seen")
    account.deliver(message(), flags="\\Deleted")
    check(mailbox)
    with account.session() as person:
        person.store("1", "FLAGS", "()")
    check(mailbox)
    assert (len(stored()), account.flags()) == (2, [set(), MARKED | {"\\Deleted"}])


def test_messages_can_be_left_unread(account, add):
    account.deliver(message())
    check(add(marks_read=""))
    assert account.flags() == [{"Triagem"}]


@pytest.mark.parametrize(("rights", "flags"), [("lrs", {"\\Seen"}), ("lr", set())])
def test_a_server_need_keep_no_keyword_or_no_flag_at_all(account, add, rights, flags):
    account.deliver(message())
    (account.maildir / "dovecot-acl").write_text(f"owner {rights}\n")
    mailbox = check(check(add()))
    assert (mailbox.fault, states(), account.flags()) == ("", ["taken"], [flags])


@pytest.mark.parametrize("named", [True, False])
def test_nothing_comes_back_from_the_bin_or_an_erasure(web, admin, account, add, named):
    sent = [
        message(subject=str(n)).replace(b"Message-ID", b"Message-ID" if named else b"X") for n in range(3)
    ]
    account.deliver(*sent)
    mailbox = check(add())
    drain("read")
    _kept, binned, erased = Document.objects.order_by("uploaded_at")
    bin_documents([binned.pk, erased.pk], by=admin)
    assert erase_documents([erased.pk], Way.ERASURE, by=admin).gone
    assert "It will not be taken again" in web.get(f"/mailboxes/{mailbox.pk}/").text

    numbering = mailbox.numbering
    account.renumber()
    account.deliver(new := message())
    with spying("download") as download:
        assert check(mailbox).numbering != numbering
    assert download.call_count == (1 if named else 4)
    with account.session() as person:  # Moved out and back in, they have new UIDs.
        person.copy("1:*", "INBOX")
    check(mailbox)
    act(web, mailbox, "remove")
    check(add())
    assert (stored(), Document.objects.count()) == ([*sent[:2], new], 2)
    assert len(account.flags()) == 8


def test_a_message_is_known_when_another_server_has_rewritten_it(account, add):
    at, raw = time.time(), message()
    account.deliver(raw, at=at)
    mailbox = check(add())
    with account.session() as person:
        person.store("1", "+FLAGS", "\\Deleted")
        person.expunge()
    account.renumber()
    account.deliver(b"X-Migrated: yes\r\n" + raw, at=at)
    check(mailbox)
    assert stored() == [raw]


def test_a_server_that_gives_old_uids_out_again_loses_no_message(account, add):
    account.deliver(*(sent := [message() for _ in range(3)]))
    mailbox = check(add())
    with account.session() as person:
        person.store("1:2", "+FLAGS", "\\Deleted")
        person.expunge()
    account.renumber(announced=False)
    account.deliver(new := message())
    assert check(mailbox).listed_up_to == 2
    assert stored() == [*sent, new]


def test_a_scanner_that_repeats_its_headers_loses_no_message(account, add):
    first = message()
    account.deliver(first, first + b"2\r\n")
    check(add())
    assert len(stored()) == 2


def test_a_message_that_was_uploaded_and_binned_stays_in_the_bin(admin, account, add):
    account.deliver(raw := message())
    document, _ = receive_document(ContentFile(raw, "a.eml"), by=admin)
    drain("read")
    bin_documents([document.pk], by=admin)
    check(add())
    assert (states(), Document.objects.count()) == (["known"], 0)


def test_the_start_date_is_for_mail_that_was_already_there(web, account, add):
    old, recent, moved_in = (message() for _ in range(3))
    account.deliver(old, at=time.time() - 9 * DAY)
    account.deliver(recent, at=time.time() - 2 * DAY)
    today = timezone.localdate()
    mailbox = check(add(since=today - timedelta(days=1)))
    assert (stored(), account.flags()) == ([], [set(), set()])
    account.deliver(moved_in, at=time.time() - 90 * DAY)
    check(mailbox)
    assert stored() == [moved_in]
    web.post(f"/mailboxes/{mailbox.pk}/edit/", account.form(secret="", since=today - timedelta(days=2)))
    drain("notify")
    assert stored() == [moved_in, recent]


def test_a_long_folder_is_taken_in_batches_that_wait_for_the_readers(account, add):
    account.deliver(*(message() for _ in range(7)))
    add()
    with patch.multiple(taking, BATCH=2, LISTED_AT_ONCE=3):
        drain("notify", 1)
        assert states() == ["taken", "taken", "waiting"]
        READ.enqueue_all(range(jobs.MOST_UNREAD + 1))
        drain("notify")
        assert len(stored()) == 2
        Job.objects.filter(kind=READ.name).delete()
        check(Mailbox.objects.get())
    assert states() == ["taken"] * 7


@pytest.mark.parametrize("announced", [True, False])
def test_an_oversized_message_is_shown_and_blocks_nothing(web, settings, account, add, announced):
    account.deliver(message(("a.pdf", b"0" * 9000)), small := message())
    settings.MAX_UPLOAD_BYTES = 5000
    outlines = imap.Folder.outlines
    estimated = lambda *args: {uid: one._replace(size=1) for uid, one in outlines(*args).items()}  # noqa: E731
    with (
        spying("download") as download,
        patch.object(imap.Folder, "outlines", outlines if announced else estimated),
    ):
        mailbox = check(check(check(add())))
    assert download.call_count == (1 if announced else 2)
    assert (stored(), account.flags(), failing_count()) == ([small], [set(), MARKED], 1)
    assert "larger than the limit" in web.get(f"/mailboxes/{mailbox.pk}/").text
    assert "Messages not taken" in web.get("/jobs/").text

    act(web, mailbox, "dismiss", up_to=Arrival.objects.get(state="too_large").pk)
    assert failing_count() == 0
    settings.MAX_UPLOAD_BYTES = 50000
    act(web, mailbox, "retry")
    drain("notify")
    assert states() == ["taken", "taken"]


def test_a_message_at_which_the_server_hangs_up_is_tried_three_times(web, account, add):
    account.deliver(before := message(), message(subject="damaged"), after := message())
    next(path for path in account.maildir.glob("*/*,S=*") if b"damaged" in path.read_bytes()).chmod(0)
    for cache in account.maildir.glob("dovecot.index.cache"):
        cache.unlink()
    mailbox = check(add())
    assert (mailbox.fault, set(states())) == ("", {"waiting"})  # It hung up while it described them.
    with spying("download") as download:
        for _ in range(7):
            check(mailbox)
    assert (download.call_count, states(), stored()) == (5, ["taken", "failed", "taken"], [before, after])
    assert "in three attempts" in web.get(f"/mailboxes/{mailbox.pk}/").text


def test_a_message_that_crashes_the_check_is_given_up(account, add):
    account.deliver(message(subject="bad"), sound := message())

    def receive(file, *args, **options):
        assert b"Subject: bad" not in next(file.chunks())
        return receive_document(file, *args, **options)

    mailbox = add()
    with patch.object(taking, "receive_document", receive):
        faults = [check(mailbox).fault for _ in range(4)]
    assert (faults, states(), stored()) == (["", "", "internal", ""], ["failed", "taken"], [sound])


def test_a_message_that_leaves_the_folder_first_is_forgotten(account, add):
    account.deliver(message(), stays := message())
    with patch.object(taking, "_take", return_value=False):
        mailbox = check(add())
    with account.session() as person:
        person.store("1", "+FLAGS", "\\Deleted")
        person.expunge()
    assert (check(mailbox).fault, states(), stored()) == ("", ["taken"], [stays])


def test_a_full_storage_marks_nothing_and_costs_no_attempt(account, add):
    account.deliver(message())
    mailbox = add()
    with patch("documents.intake.store_file", side_effect=UnavailableError("storage_unavailable", "")):
        for _ in range(4):
            check(mailbox)
    assert (mailbox.fault, account.flags()) == ("storage", [set()])
    assert (check(mailbox).fault, states()) == ("", ["taken"])


def test_a_pause_stops_a_check_that_is_under_way(web, account, add):
    account.deliver(message())
    mailbox, download = add(), imap.Folder.download

    def pausing(*args):
        pause_mailbox(mailbox, True, by=None)
        return download(*args)

    with patch.object(imap.Folder, "download", pausing):
        drain("notify")
    jobs.resume_checks()
    assert (stored(), account.flags(), Job.objects.count()) == ([], [set()], 0)
    assert "Resume it first" in act(web, mailbox, "check")
    act(web, mailbox, "resume")
    drain("notify")
    assert states() == ["taken"]


def test_a_mailbox_that_lost_its_job_gets_one(add):
    add()
    Job.objects.all().delete()
    jobs.resume_checks()
    jobs.resume_checks()
    assert Job.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_two_workers_with_the_same_message_in_hand_store_it_once(account, add):
    with patch.object(taking, "_take", return_value=False):
        account.deliver(message())
        check(add())
    first_has_it, second_is_done, download = threading.Event(), threading.Event(), imap.Folder.download

    def slow(*args):
        if not first_has_it.is_set():
            first_has_it.set()
            second_is_done.wait(60)
        return download(*args)

    def work():
        taking.take_batch(Mailbox.objects.get())
        connection.close()

    with (
        patch.object(imap.Folder, "download", autospec=True, side_effect=slow) as downloads,
        patch.object(taking, "receive_document", side_effect=receive_document) as receive,
    ):
        (first := threading.Thread(target=work)).start()
        assert first_has_it.wait(60)
        taking.take_batch(Mailbox.objects.get())
        second_is_done.set()
        first.join()
    assert (downloads.call_count, receive.call_count, states()) == (2, 1, ["taken"])


def test_the_mailbox_follows_its_unit(admin, account, add):
    mailbox = add(unit="Filial")
    with pytest.raises(ConflictError):
        remove_unit(mailbox.unit, by=admin)
    rename_unit(mailbox.unit, "Recife", by=admin)
    merge_unit(Unit.objects.get(name="Recife"), unit_named("Nordeste", by=admin), by=admin)
    account.deliver(message())
    check(mailbox)
    assert [Document.objects.get().unit] == [unit.name for unit in Unit.objects.all()] == ["Nordeste"]
