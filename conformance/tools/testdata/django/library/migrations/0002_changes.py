"""Changes for which Django first looks up constraints, indexes and sequences in the catalogs."""

from django.db import migrations, models
from django.db.models.functions import Lower


class Migration(migrations.Migration):
    dependencies = (("library", "0001_initial"),)
    operations = (
        migrations.AlterField("Author", "id", models.BigAutoField(primary_key=True)),
        migrations.AlterField("Author", "name", models.TextField(db_collation="C")),
        migrations.AlterField("Book", "title", models.TextField(db_index=True, db_comment="As on the cover")),
        migrations.AlterField("Book", "pages", models.IntegerField(default=1)),
        migrations.AlterUniqueTogether("Book", set()),
        migrations.AddField("Book", "lent", models.BooleanField(default=False)),
        migrations.AddField("Book", "editor", models.ForeignKey("Author", models.SET_NULL, null=True, related_name="+")),
        migrations.AddField("Book", "readers", models.ManyToManyField("Author", related_name="read")),
        migrations.AddField(
            "Book",
            "sheets",
            models.GeneratedField(expression=models.F("pages") / 2, output_field=models.IntegerField(), db_persist=True),
        ),
        migrations.AddIndex("Book", models.Index(Lower("title").desc(), name="by_title", condition=models.Q(lent=False))),
        migrations.RenameIndex("Book", new_name="on_shelf", old_name="by_title"),
        migrations.AddConstraint("Book", models.CheckConstraint(condition=models.Q(price__gte=0), name="not_negative")),
        migrations.AddConstraint(
            "Book", models.UniqueConstraint(fields=["token"], name="one_token", deferrable=models.Deferrable.DEFERRED)
        ),
        migrations.RenameField("Book", "author", "writer"),
        migrations.RenameModel("Author", "Writer"),
        migrations.RemoveField("Book", "loan"),
    )
