package sqlfront

import "testing"

func TestHidePasswordHidesOnlyWhatMayHoldOne(t *testing.T) {
	for text, hidden := range map[string]bool{
		"ALTER/**/ROLE r PASSWORD/**/'x'":                                                      true,
		"create or replace -- a comment\n secret s as 'x'":                                     true,
		"ALTER SOURCE g SET (rate = 1, token = 'x')":                                           true,
		"ALTER SINK k PAUSE; ALTER SINK k SET (headers = 'x')":                                 true,
		"CREATE SOURCE g INTO s FROM generator AS SELECT 1; CREATE SINK k FROM s INTO webhook": true,
		"SELECT 'host=db password=x'":                                                          true,
		"SELECT 'mqtt://me:x@broker'":                                                          true,

		"SELECT source, sink, secret FROM t WHERE url = 'https://example.com:8080/a'": false,
		"CREATE SOURCE g INTO s FROM generator WITH (rate = 1) AS SELECT 1":             false,
		`CREATE OR REPLACE SINK "a b" FROM public.s INTO STREAM t`:                      false,
		`ALTER SOURCE public.g SET ("rate" = '5', seed = 1); ALTER SINK k RESUME`:       false,
		"SHOW CREATE SECRET s; DROP SECRET s":                                           false,
		"CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'":                    false,
	} {
		if got := HidePassword(text); (got != text) != hidden {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}
