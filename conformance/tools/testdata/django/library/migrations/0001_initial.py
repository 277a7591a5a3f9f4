"""Tables with the everyday kinds of field, and a row in each."""

from django.db import migrations, models


class Migration(migrations.Migration):
    operations = (
        migrations.CreateModel(
            "Author",
            [("id", models.AutoField(primary_key=True)), ("name", models.CharField(max_length=40, unique=True))],
        ),
        migrations.CreateModel(
            "Book",
            [
                ("id", models.BigAutoField(primary_key=True)),
                ("author", models.ForeignKey("Author", models.CASCADE)),
                ("title", models.CharField(max_length=40, db_index=True)),
                ("pages", models.PositiveIntegerField(null=True)),
                ("price", models.DecimalField(max_digits=6, decimal_places=2, db_default=0)),
                ("details", models.JSONField(null=True)),
                ("added_from", models.GenericIPAddressField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("loan", models.DurationField(null=True)),
            ],
            options={"unique_together": {("author", "title")}},
        ),
        migrations.RunSQL(
            "INSERT INTO library_author (name) VALUES ('Orla');"
            "INSERT INTO library_book (author_id, title) VALUES (1, 'Tides'); SET CONSTRAINTS ALL IMMEDIATE",
            migrations.RunSQL.noop,
        ),
    )
