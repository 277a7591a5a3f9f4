package conformance

import (
	"net/http"
	"net/url"
	"os/exec"
	"testing"

	"aurora-sql/internal/server"
	"aurora-sql/sqlfront"
)

func TestPasswordsAreNormalizedAsLibpqDoes(t *testing.T) {
	binary := build(t, "cmd/aurora-sql")
	s := startServer(t, func(config *server.Config) { config.Password = "own" })
	admin := s.connectAs(t, "aurora", "own")
	admin.query(t, "CREATE USER ann IN ROLE pg_read_all_stats")
	for name, password := range map[string]string{
		"ligature": "\ufb01ve", "accent": "cafe\u0301", "full width": "ｐａｓｓ", "no-break space": "a\u00a0b",
		"soft hyphen": "a\u00adb", "Mongolian soft hyphen": "a\u1806b", "zero-width space": "a\u200bb", "nothing visible": "\u00ad",
		"newer than Unicode 3.2": "\u1d43b", "emoji": "\ufb01\U0001f600", "tone mark": "a\u0340\u00ad", "two directions": "a\u05d0\ufb01",
	} {
		t.Run(name, func(t *testing.T) {
			admin.query(t, "ALTER ROLE ann PASSWORD "+sqlfront.QuoteLiteral(password))
			address := s.urlAs("ann", url.PathEscape(password))

			request, err := http.NewRequestWithContext(bounded(t), http.MethodGet, "http://"+s.HTTPAddr().String()+"/metrics", nil)
			check(t, err)
			request.SetBasicAuth("ann", password)
			request.Close = true
			response, err := http.DefaultClient.Do(request)
			check(t, err)
			check(t, response.Body.Close())
			expect(t, response.StatusCode, http.StatusOK)

			printed, _ := exec.CommandContext(bounded(t), binary, "tail", "--dsn", address, "--format=csv", "SELECT current_user").CombinedOutput()
			expect(t, string(printed), "current_user\nann\n")
			expect(t, psqlAt(t, address, "SELECT current_user"), "ann\n")
		})
	}
}
