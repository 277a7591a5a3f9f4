package tools

import "testing"

func TestDjango(t *testing.T) {
	admin, w := fromPyPI(t, "django-admin"), open(t, "testdata/django")
	manage := func(args ...string) string {
		t.Helper()
		return w.run(admin, append(args, "--pythonpath=.", "--settings=settings")...)
	}
	manage("migrate")
	w.Expect("SELECT string_agg(DISTINCT app, ' ' ORDER BY app) FROM django_migrations", "admin auth contenttypes flatpages library redirects sessions sites")
	contains(t, manage("migrate"), "No migrations to apply.")

	manage("createsuperuser", "--noinput", "--username=root", "--email=root@example.com")
	manage("shell", "--command=import use_orm")
	w.Expect("SELECT id, username, first_name FROM auth_user WHERE is_superuser", "1|root|Ruth")

	contains(t, manage("inspectdb"),
		"username = models.CharField(unique=True, max_length=150)",
		"content_type = models.ForeignKey('DjangoContentType', models.DO_NOTHING)",
		"unique_together = (('app_label', 'model'),)",
		"id = models.BigAutoField(primary_key=True)")

	w.Restart()
	manage("dumpdata", "auth.user", "auth.group", "--output=users.json")
	manage("flush", "--noinput")
	w.Expect("SELECT count(*) FROM auth_user", "0")
	w.Expect("SELECT id FROM django_site", "1")
	manage("loaddata", "users.json")
	w.Expect("SELECT count(*), max(id) < nextval('auth_user_id_seq') FROM auth_user", "4|t")

	// The other applications depend on these.
	for _, application := range []string{"library", "contenttypes", "sites", "sessions"} {
		manage("migrate", application, "zero")
	}
	w.expectRelations("public.django_migrations", "public.django_migrations_id_seq")
}

func TestAlembic(t *testing.T) {
	alembic, w := fromPyPI(t, "alembic"), open(t, "testdata/alembic")
	w.run(alembic, "upgrade", "1")
	w.SQL("INSERT INTO owners (name) VALUES ('Ida'); INSERT INTO pets (owner_id, name, kind, weight) VALUES (1, 'Moss', 'cat', '4.25')")

	w.run(alembic, "upgrade", "head")
	w.Expect("SELECT id, nickname, kind, weight + 1, vaccinated FROM pets", "1|Moss|cat|5.25|f")
	contains(t, w.run(alembic, "check"), "No new upgrade operations detected.")

	w.run(alembic, "downgrade", "1")
	w.Expect("TABLE pets", "1|1|Moss|cat|4.25")
	w.run(alembic, "downgrade", "base")
	w.expectRelations("public.alembic_version")
}

func TestPandas(t *testing.T) {
	python, w := fromPyPI(t, "python"), open(t, "testdata/scripts")
	w.run(python, "use_pandas.py")
	w.Expect("SELECT indexdef FROM pg_indexes WHERE tablename = 'readings'", "CREATE INDEX ix_readings_index ON public.readings USING btree (index)")
}

func TestPgcli(t *testing.T) {
	python, w := fromPyPI(t, "python"), open(t, "testdata/scripts")
	w.SQL(`CREATE SCHEMA shop;
		CREATE TYPE mood AS ENUM ('glad');
		CREATE TABLE customers (id serial PRIMARY KEY, name text);
		CREATE TABLE shop.orders (id serial PRIMARY KEY, customer_id int REFERENCES customers);
		CREATE STREAM clicks (page text);
		CREATE MATERIALIZED VIEW click_counts AS SELECT page, count(*) FROM clicks GROUP BY page;
		CREATE FUNCTION doubled(amount int) RETURNS int LANGUAGE sql RETURN 2 * amount`)
	w.run(python, "use_pgcli.py")
}
