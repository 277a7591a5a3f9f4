package files_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"aurora-sql/conformance/testbed"
)

const (
	numbers = "SELECT string_agg(n::text, ' ') FROM history.s"
	rejects = "SELECT detail, data FROM aurora.rejects"
)

func startSource(t *testing.T, options string) *testbed.Server {
	s := testbed.Start(t)
	s.SQL("CREATE STREAM s (n int); CREATE SOURCE src INTO s FROM files WITH (" + options + ")")
	return s
}

func awaitReject(s *testbed.Server, detail, data string) {
	s.Eventually(detail, func() string {
		if s.SQL(fmt.Sprintf("%s WHERE detail LIKE '%s' AND data = '%s'", rejects, detail, data)) != "" {
			return detail
		}
		return s.SQL(rejects)
	})
}

func awaitLag(s *testbed.Server, files int) {
	s.Await("SELECT lag FROM aurora.connectors", fmt.Sprint(files))
}

func TestEachFileIsReadOnceInOrder(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		for name, contents := range map[string]string{
			"b.json": "\ufeff{\"n\": 1}\r\n\r\n{\"N\": 2}", "c/d e%2F+.json.gz": compressed(t, "gzip", `[{"n": 3}, {"n": 4}]`), "e.zst": compressed(t, "zstd", "{\n \"n\": 5\n}\n"),
			"empty": "", ".hidden": "x", "_SUCCESS": "x", "_temporary/f.json": "x", "g.json.tmp": "x", "../inner/h.json": "x",
		} {
			p.put(strings.Replace("in/"+name, "in/../", "", 1), contents)
		}
		s := startSource(t, p.options("in"))
		s.Await(numbers, "1 2 3 4 5")
		s.Restart()
		p.put("in/a.json", `{"n": 6}`)
		s.Await(numbers, "1 2 3 4 5 6")
		s.Expect(rejects, "")
	})
}

func TestAURLMayHaveAPatternOrNameOneFile(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		for n, name := range []string{"a.csv", "a.txt", "x/b.csv", "x/y/c.csv", "z*/d.csv", "zz/e.csv"} {
			p.put("in/"+name, fmt.Sprintln("n\n", n))
		}
		s := testbed.Start(t)
		for path, want := range map[string]string{
			"*.csv": "a.csv", "**/[b-c].csv": "x/b.csv x/y/c.csv", "[!z]/": "x/b.csv x/y/c.csv", "z%2A/*": "d.csv", "*%2A/*.csv": "z*/d.csv", "a.txt": "a.txt",
		} {
			s.SQL("DROP STREAM IF EXISTS s CASCADE; CREATE STREAM s (file text, line bigint);" +
				"CREATE SOURCE src INTO s FROM files WITH (" + p.options("in/"+path) + `, format = 'csv') AS SELECT topic, "offset"`)
			s.Await("SELECT string_agg(file, ' ') FROM history.s WHERE line = 2", want)
		}
	})
}

func TestBadLinesAndFilesAreRejectedAndTheRestGoOn(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		long := `{"n": 9, "pad": "` + strings.Repeat("x", 2000) + "\"}\n"
		p.put("a.json", "{\"n\": 1}\n\n{\"n\": \"x\"}\n{broken\n"+long+strings.Repeat("y", 1<<20)+"\n{\"n\": 2}\n{\"n\": null}\n")
		packed := compressed(t, "gzip", "{\"n\": 3}\n")
		p.put("b.json.gz", packed+packed[:12])
		p.put("c.json", "[{\"n\": 4},\n"+strings.TrimSpace(long)+",\n{\"n\": 5}]")
		s := testbed.Start(t)
		s.SQL("CREATE STREAM s (n int NOT NULL); CREATE SOURCE src INTO s FROM files WITH (max_message_size = '1kB', " + p.options("") + ")")
		s.Await(numbers, "1 2 3 4 5")
		awaitReject(s, `from "a.json", offset 3: %invalid input syntax for type integer%`, `{"n": "x"}`)
		awaitReject(s, `from "a.json", offset 4: %`, "{broken")
		awaitReject(s, `from "a.json", offset 5: %longer than 1 kB%`, "")
		awaitReject(s, `from "a.json", offset 6: %longer than 1 kB%`, "")
		awaitReject(s, `from "a.json", offset 8: %not-null%`, "")
		awaitReject(s, `from "b.json.gz", offset 2: the rest of the file cannot be read%`, "")
		awaitError(s, `"b.json.gz" is damaged`)
		s.Restart()
		p.put("d.json", `{"n": 6}`)
		s.Await(numbers, "1 2 3 4 5 6")
		s.Expect("SELECT count(*) FROM aurora.rejects", "7")
	})
}

func TestAFileThatIsBeingWrittenLosesNothing(t *testing.T) {
	for _, c := range []struct{ name, format, text string }{
		{"a.csv", "csv", "\ufeffpad,n\r\n\"a\r\nb\",100\r\n,200\r\n,300\r\n"},
		{"a.json", "json", "{\"n\":100}\n{\"n\":200}\n{\"n\":300}\n"},
		{"a.json", "json", "[\n {\"n\":100},\n {\"n\":200},{\"n\":300}]"},
		{"a.txt", "text", "100\n200\n300\n"},
		{"a.txt.zst", "text", compressed(t, "zstd", "100\n200\n") + compressed(t, "zstd", "300\n")},
	} {
		d := newDirectory(t)
		s := startSource(t, d.options("")+", poll = '100ms', settle = '1 day', format = '"+c.format+"'")
		for i := range len(c.text) {
			d.add(c.name, c.text[i:i+1])
			// The first timer may belong to a pass that began before the byte was written.
			for range 2 {
				testbed.Check(t, s.Clock.AwaitTimer(t.Context(), 100*time.Millisecond))
				s.Clock.Advance(100 * time.Millisecond)
			}
			if i%16 == 15 {
				s.Restart()
			}
		}
		s.Await(numbers, "100 200 300")
		s.Expect(rejects, "")
		s.Stop()
	}
}

func TestAWriterThatPausesTooLongIsNoticed(t *testing.T) {
	d := newDirectory(t)
	d.add("a.csv", "n\n1\n2")
	s := startSource(t, d.options("")+", format = 'csv'")
	s.Await(numbers, "1 2")
	d.add("a.csv", "5\n3")
	s.Await(numbers, "1 2 3")
	d.add("a.csv", "\n-")
	awaitReject(s, `from "a.csv", offset 3: the line has been extended%`, "25")
	awaitReject(s, `from "a.csv", offset 5: %`, "-")
	d.add("a.csv", "4\n")
	s.Await(numbers, "1 2 3 -4")
}

func TestAFileThatIsReplacedIsNotReadAgain(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		p.put("a.txt", "1\n")
		p.put("b.txt", "2\n")
		s := startSource(t, p.options("")+", format = 'text'")
		s.Await(numbers, "1 2")
		p.put("a.txt", "1\n")
		p.put("b.txt", "3\n4\n")
		awaitError(s, `"b.txt" has been replaced`)
		s.Restart()
		p.put("c.txt", "5\n")
		s.Await(numbers, "1 2 5")
		awaitReject(s, `from "b.txt": the file has been replaced%`, "")
		s.Expect("SELECT count(*) FROM aurora.rejects", "1")

		// Once a file has gone, its name is free. A minute later its record has gone too.
		p.remove("a.txt")
		p.remove("b.txt")
		p.put("d.txt", "6\n")
		s.Await(numbers, "1 2 5 6")
		p.put("b.txt", "7\n")
		s.Await(numbers, "1 2 5 6 7")
		s.Clock.Advance(2 * time.Minute)
		p.put("e.txt", "8\n")
		s.Await(numbers, "1 2 5 6 7 8")
		s.Restart()
		p.put("a.txt", "1\n")
		s.Await(numbers, "1 2 5 6 7 8 1")
	})
}

func TestFilesAreRememberedWhileAllAreAway(t *testing.T) {
	d, away := newDirectory(t), newDirectory(t)
	d.put("a.txt", "1\n")
	d.put("b.txt", "2\n")
	s := startSource(t, d.options("")+", format = 'text'")
	s.Await(numbers, "1 2")
	s.Stop()
	testbed.Check(t, errors.Join(os.Rename(d.at("a.txt"), away.at("a.txt")), os.Rename(d.at("b.txt"), away.at("b.txt"))))
	s.Resume()
	for _, link := range []string{"x", "y", "z"} { // the warning shows that there has been a listing
		testbed.Check(t, os.Symlink("nowhere", d.at(link)))
		awaitError(s, `"`+link+`" is a symbolic link`)
		d.remove(link)
		s.Clock.Advance(time.Hour)
	}
	// One comes back with another inode.
	info, err := os.Stat(away.at("b.txt"))
	testbed.Check(t, err)
	away.put("b.txt", "2\n")
	away.put("c.txt", "3\n")
	testbed.Check(t, errors.Join(os.Chtimes(away.at("b.txt"), info.ModTime(), info.ModTime()), syscall.Rename(away.path, d.path)))
	s.Await(numbers, "1 2 3")
}

func TestARotatedFileIsFollowedIfThePatternTakesItsNewName(t *testing.T) {
	d := newDirectory(t)
	d.add("a.csv", "n\n1\n")
	s := startSource(t, d.options("*.csv*")+", format = 'csv'")
	s.Await(numbers, "1")
	s.Stop()
	d.add("a.csv", "2\n")
	d.rename("a.csv", "a.csv.1")
	d.add("a.csv", "n\n3\n")
	s.Resume()
	s.Await(numbers, "1 3 2")
	s.Expect(rejects, "")
}

func TestARenamedFileIsNotReadAgain(t *testing.T) {
	d := newDirectory(t)
	d.add("log", "1\n")
	s := startSource(t, d.options("")+", format = 'text'")
	s.Await(numbers, "1")
	s.Stop()
	d.add("log", "2\n")
	d.rename("log", "a.old")
	d.add("log", "3\n")
	s.Resume()
	s.Await(numbers, "1 2 3")
	s.Stop()
	d.rename("a.old", "b.old")
	d.rename("log", "a.old")
	d.add("log", "4\n")
	s.Resume()
	s.Await(numbers, "1 2 3 4")
	s.Expect(rejects, "")
}

func TestAFileThatIsRemovedHalfReadIsAGap(t *testing.T) {
	d := newDirectory(t)
	d.add("a.txt", "1\n2")
	s := startSource(t, d.options("")+", format = 'text', settle = '1 day'")
	s.Await(numbers, "1")
	awaitLag(s, 1)
	d.remove("a.txt")
	d.put("b.txt", "3\n")
	awaitError(s, `file "a.txt" was removed before it had been read to its end`)
	s.Expect(numbers, "1")
	s.SQL("ALTER SOURCE src SET (on_gap = 'skip')")
	s.Await(numbers, "1 3")
	awaitLag(s, 0)
}

func TestOnlyRegularFilesOfItsOwnAreRead(t *testing.T) {
	d, outside := newDirectory(t), newDirectory(t)
	outside.put("secret", "9\n")
	testbed.Check(t, os.Symlink(outside.at("secret"), d.at("a")))
	testbed.Check(t, os.Symlink(outside.path, d.at("b")))
	testbed.Check(t, syscall.Mkfifo(d.at("c"), 0o600))
	d.put("data/MANIFEST", "8\n")
	d.put("data/journal-0", "7\n")
	d.put("e\xff", "1\n")
	s := startSource(t, d.options("")+", format = 'text'")
	s.Await(numbers, "1")
	awaitError(s, "not all is read")
	s.Refuse("CREATE SOURCE fifo INTO s FROM files WITH ("+d.options("c")+")", "42809", "neither a directory nor a regular file")
	s.Restart()
	d.put("f", "2\n")
	s.Await(numbers, "1 2")
}

func TestABacklogMakesNoRowLate(t *testing.T) {
	eachPlace(t, func(t *testing.T, p place) {
		for _, name := range []string{"a", "b", "c"} {
			p.put(name, "t\n"+strings.TrimSpace(numbered(0, 40_000)))
		}
		s := testbed.Start(t)
		s.SQL(`CREATE STREAM s (t bigint) WITH (event_time = 't', slack = 0);
			CREATE STREAM d AS SELECT window_start, count(*) FROM s WINDOW TUMBLE (SIZE 10000);
			CREATE SOURCE src INTO s FROM files WITH (format = 'csv', ` + p.options("") + ")")
		s.Await("SELECT * FROM history.d", "0|30000\n10000|30000\n20000|30000")
		s.Expect(rejects, "")
	})
}
