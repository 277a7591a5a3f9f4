package nats

import (
	"strings"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
)

func TestCoversAgreesWithTheServerOnEveryShortSubject(t *testing.T) {
	all := []string{"a", "b", anyWord, anySubject}
	for i := 0; i < len(all); i++ {
		if start := all[i]; strings.Count(start, ".") < 2 && !strings.HasSuffix(start, anySubject) {
			all = append(all, start+".a", start+".b", start+".*", start+".>")
		}
	}
	for _, filter := range all {
		for _, other := range all {
			want := true
			for _, last := range []string{"c", "c.c.c.c"} {
				want = want && natsserver.SubjectsCollide(filter, strings.NewReplacer(anyWord, "c", anySubject, last).Replace(other))
			}
			if covers(filter, other) != want {
				t.Errorf("covers(%q, %q) is not %v", filter, other, want)
			}
		}
	}
}
