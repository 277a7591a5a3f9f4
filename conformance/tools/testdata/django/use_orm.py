"""Uses the standard models as an application would."""

from django.contrib.auth.models import Group, Permission, User
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError, transaction
from django.db.models import Count
from django.db.models.functions import TruncMonth

with transaction.atomic():
    root = User.objects.select_for_update().get(username="root")
    root.first_name = "Ruth"
    root.save()

editors, created = Group.objects.get_or_create(name="editors")
assert created
assert Group.objects.get_or_create(name="editors") == (editors, False)
assert Group.objects.update_or_create(name="editors") == (editors, False)

users = User.objects.bulk_create(User(username=name) for name in ["ann", "bo", "cy", "di"])
assert [user.pk for user in users] == [2, 3, 4, 5]
User.objects.bulk_create([User(username="ann")], ignore_conflicts=True)
User.objects.bulk_create(
    [User(username="bo", last_name="Berg")], update_conflicts=True, unique_fields=["username"], update_fields=["last_name"]
)
for user in users:
    user.email = f"{user.username}@example.com"
User.objects.bulk_update(users, ["email"])
assert User.objects.get(last_name__iexact="BERG", email__icontains="EXAMPLE").username == "bo"

editors.user_set.set(users)
editors.permissions.add(Permission.objects.get(codename="change_flatpage"))
assert users[0].has_perm("flatpages.change_flatpage")
with transaction.atomic():
    assert len(editors.user_set.select_for_update(skip_locked=True, of=["self"])) == 4
users[3].delete()
assert Group.objects.annotate(size=Count("user")).get().size == 3
assert sum(User.objects.values(month=TruncMonth("date_joined")).annotate(n=Count("id")).values_list("n", flat=True)) == 4
assert [user.username for user in User.objects.order_by("id").iterator(chunk_size=2)] == ["root", "ann", "bo", "cy"]

# Django's foreign keys are deferred, so this fails only as it commits.
inserted = False
try:
    with transaction.atomic():
        root.groups.add(99)
        inserted = True
except IntegrityError:
    assert inserted
assert not root.groups.exists()

session = SessionStore()
session["basket"] = [1, 2]
session.create()
assert SessionStore(session.session_key)["basket"] == [1, 2]
