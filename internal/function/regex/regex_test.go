package regex

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func mustCompile(t testing.TB, source, flags string) *Pattern {
	t.Helper()
	p, err := Compile(source, flags, false, func(int) error { return nil })
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p
}

// plain is a pattern that has neither automata nor a prefilter.
func plain(t testing.TB, source, flags string) *Pattern {
	t.Helper()
	p := mustCompile(t, source, flags)
	p.regular, p.prefilter = false, prefilter{empty: true}
	p.prefilter.allowFirsts(charSet{0, utf8.MaxRune})
	return p
}

func allMatches(t *testing.T, p *Pattern, subject string) (all []Match) {
	t.Helper()
	if err := p.Each([]byte(subject), 0, func(m Match) bool { all = append(all, slices.Clone(m)); return true }); err != nil {
		t.Fatal(err)
	}
	return all
}

func oneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomPattern(random *rand.Rand, depth int) string {
	var out strings.Builder
	for range random.IntN(4) + min(depth, 1) {
		switch kind := random.IntN(12); {
		case kind == 0:
			out.WriteString(oneOf(random, "^", "$", `\m`, `\M`, `\y`, `\Y`, `\A`, "|", "|", "|", "(?=a)"))
			continue
		case kind < 4 && depth > 0:
			out.WriteString(oneOf(random, "(", "(", "(?:") + randomPattern(random, depth-1) + oneOf(random, "", "", "|b") + ")")
		default:
			out.WriteString(oneOf(random, "a", "a", "b", "ab", "aaab", "aaaé", "é", " ", ".", "[^a]", "[ab]", `\w`, `\n`))
		}
		if random.IntN(5) < 2 {
			out.WriteString(oneOf(random, "*", "*", "+", "?", "{2}", "{0,2}", "{2,}", "{0}") + oneOf(random, "", "", "", "?"))
		}
	}
	return out.String()
}

func randomSubject(random *rand.Rand, length int) string {
	var out strings.Builder
	for range length {
		out.WriteString(oneOf(random, "a", "a", "aaa", "b", "b", "A", "é", "€", " ", "\n"))
	}
	return out.String()
}

func TestAutomataAndCluesAgreeWithThePlainMatcher(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		source, flags := randomPattern(random, 2), oneOf(random, "", "", "i", "n")
		quick, slow := mustCompile(t, source, flags), plain(t, source, flags)
		for _, length := range []int{0, 1, 3, 5, 8, 8, 12, 60} {
			if i%4 == 0 {
				quick.automatonBytes = maxAutomatonBytes - random.IntN(4000)
			}
			subject := randomSubject(random, length)
			got, want := allMatches(t, quick, subject), allMatches(t, slow, subject)
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%q (%s) in %q: got %v, want %v", source, flags, subject, got, want)
			}
			if found, err := quick.Matches([]byte(subject)); err != nil || found != (want != nil) {
				t.Fatalf("%q (%s) in %q: Matches gives %v, %v", source, flags, subject, found, err)
			}
		}
	}
}

func TestRegularPatternsTakeLinearTime(t *testing.T) {
	subject := []byte(strings.Repeat("a", 100_000))
	for _, source := range []string{`a*[bc]`, `(a|aa)+[bc]`, `(a*)(a*)(a{50})`, `(.*?)(a*)$`, `\w+\M.`} {
		steps := 0
		p, _ := Compile(source, "", false, func(more int) error { steps += more; return nil })
		if _, err := p.First(subject); err != nil || steps > 10*len(subject) {
			t.Errorf("%s took %d steps: %v", source, steps, err)
		}
	}
}

func TestAutomataStayWithinTheirMemory(t *testing.T) {
	random, subject := rand.New(rand.NewPCG(3, 4)), make([]byte, 30_000)
	for i := range subject {
		subject[i] = "ab"[random.IntN(2)]
	}
	p := mustCompile(t, `[ab]*a[ab]{20}`, "")
	found, err := p.First(subject)
	if want := strings.LastIndexByte(string(subject[:len(subject)-20]), 'a') + 21; err != nil || found[1] != want {
		t.Errorf("got %v, %v; want an end at %d", found, err, want)
	}
	if size := 4 * len(p.root.automata[forward].ascii); size > maxAutomatonBytes {
		t.Errorf("the table takes %d bytes", size)
	}
}

func TestTheMeterStopsASearch(t *testing.T) {
	stop, subject := errors.New("stop"), []byte(strings.Repeat("a", stepsPerReport)+"b")
	p, _ := Compile(`(a+)b`, "", false, func(int) error { return stop })
	if _, err := p.First(subject); !errors.Is(err, stop) {
		t.Errorf("First: %v", err)
	}
	if _, err := p.Matches(subject); !errors.Is(err, stop) {
		t.Errorf("Matches: %v", err)
	}
}

const request = `10.1.2.3 - ann [25/Dec/2025:10:00:00] "GET /shop/item.html?lang=en&session=8f3a9c21 HTTP/1.1" 200 5120`

var everydayPatterns = []string{`[?&]session=(\w+)`, `^(\S+) \S+ (\S+) \[(.*?)\]`, `"(GET|POST) ([^ ?]*)(\?\S*)?`, `(?i)error|timeout`, `\d+$`}

func TestEverydayPatternsDoNotAllocate(t *testing.T) {
	subject := []byte(request)
	for _, source := range everydayPatterns {
		p := mustCompile(t, source, "")
		if n := testing.AllocsPerRun(5, func() { _, _ = p.First(subject) }); n > 0 {
			t.Errorf("%s: %v allocations", source, n)
		}
	}
}

func BenchmarkFirst(b *testing.B) {
	subject := []byte(request)
	for i, source := range everydayPatterns {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			for p := mustCompile(b, source, ""); b.Loop(); {
				if _, err := p.First(subject); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
