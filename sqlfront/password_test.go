package sqlfront

import "testing"

func TestHidePasswordHidesOnlyWhatMayHoldOne(t *testing.T) {
	for _, text := range []string{
		"ALTER/**/ROLE r PASSWORD/**/'x'",
		"create or replace -- a comment\n secret s as 'x'",
		"ALTER SOURCE g SET (rate = 1, token = 'x')",
		"ALTER SINK k PAUSE; ALTER SINK k SET (headers = 'x')",
		"CREATE SOURCE g INTO s FROM generator AS SELECT 1; CREATE SINK k FROM s INTO webhook",
		"SELECT 'host=db password=x'",
		"SELECT 'mqtt://me:x@broker'",
	} {
		if HidePassword(text) == text {
			t.Errorf("%s is shown", text)
		}
	}
	for _, text := range []string{
		"SELECT source, sink, secret FROM t WHERE url = 'https://example.com:8080/a'",
		"CREATE SOURCE g INTO s FROM generator WITH (rate = 1) AS SELECT 1",
		`CREATE OR REPLACE SINK "a b" FROM public.s INTO STREAM t`,
		`ALTER SOURCE public.g SET ("rate" = '5', seed = 1); ALTER SINK k RESUME`,
		"SHOW CREATE SECRET s; DROP SECRET s",
		"CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'",
	} {
		if HidePassword(text) != text {
			t.Errorf("%s is hidden", text)
		}
	}
}
