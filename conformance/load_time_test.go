package conformance

import (
	"strings"
	"testing"

	"aurora-sql/internal/client/load"
)

func TestLoadJoinsADateAndATimeOfDay(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	const file, at = "Date,Time,v\n2026-03-01,10:00:05,1\n", "2026-03-01 10:00:05+00"
	for _, test := range []struct{ columns, eventTime, text, row string }{
		{"", "", file, "2026-03-01\t10:00:05\t1\t" + at},
		{"", "", "Datum;Uhrzeit\n01.03.2026;10.00.05\n", "2026-03-01\t10.00.05\t" + at},
		{"", "", "time,v,day\n10:00:05 AM,1,20260301\n", "10:00:05 AM\t1\t2026-03-01 00:00:00+00\t" + at},
		{"", "", `{"date":"2026-03-01","time":"11:00:05+01:00"}`, "2026-03-01\t11:00:05+01:00\t" + at},
		{"", "", "date,time\n20260301,100005\n", "2026-03-01 00:00:00+00\t100005\t" + at},
		{"", "", "date,time\n2026-03-01 00:00:00,10:00:05\n", "2026-03-01 00:00:00+00\t10:00:05\t" + at},
		{"", "", "date,duration\n2026-03-01,10:00\n", "2026-03-01 00:00:00+00\t10:00"},
		{"", "date", file, "2026-03-01 00:00:00+00\t10:00:05\t1"},
		{"", "a,c", "a,b,c\n2026-03-01,09:00,10:00:05\n", "2026-03-01\t09:00\t10:00:05\t" + at},
		{"date date, time text, v int, ts timestamptz", "", file, "2026-03-01\t10:00:05\t1\t" + at},
		{"at timestamptz, v int", "", file, at + "\t1"},
		{"date timestamptz, v int", "", file, at + "\t1"},
		{"date date, time time, v int", "", file, "2026-03-01\t10:00:05\t1"},
	} {
		if c.query(t, "DROP STREAM IF EXISTS s"); test.columns != "" {
			c.query(t, "CREATE STREAM s ("+test.columns+")")
		}
		printed, err := server.load(bounded(t), fileOf(test.text), load.Options{Create: true, EventTime: test.eventTime})
		check(t, err)
		expect(t, c.query(t, "COPY s TO STDOUT"), test.row+"\nCOPY 1\n")
		if test.columns == "" && strings.HasSuffix(test.row, at) && !strings.Contains(printed, "(event_time = 'ts')") {
			t.Errorf("%q prints\n%s", test.text, printed)
		}
	}
}

func TestLoadReadsAbbreviationsInItsTimeZone(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	for _, test := range []struct{ zone, text, want string }{
		{"Asia/Kolkata", "2026-07-01 12:00:00 IST", "06:30"},
		{"Europe/Dublin", "2026-07-01 12:00:00 IST", "11:00"},
		{"Asia/Jerusalem", "2026-07-01 12:00:00 IST", "10:00"},
		{"Asia/Shanghai", "Wed Jul 1 12:00:00 CST 2026", "04:00"},
		{"America/Chicago", "2026-07-01 12:00 PM CST", "18:00"},
		{"Asia/Jakarta", "2026-07-01 12:00 WIB", "05:00"},
		{"Asia/Kolkata", "2026-07-01 12:00 EDT", "16:00"},
	} {
		c.query(t, "DROP STREAM IF EXISTS s")
		_, err := server.load(bounded(t), fileOf("at\n"+test.text+"\n"), load.Options{Create: true, TimeZone: test.zone})
		check(t, err)
		expect(t, c.query(t, "COPY s TO STDOUT"), "2026-07-01 "+test.want+":00+00\nCOPY 1\n")
	}
}

func TestLoadPlacesTheRepeatedHourByTheOrderOfTheRows(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	const day = "2025-10-26 " // in London, 01:00 to 02:00 came twice
	for _, test := range []struct{ local, flag, want string }{
		{"01:10 01:50 01:10 01:50 02:10", "", "00:10 00:50 01:10 01:50 02:10"},
		{"01:20 01:05", "", "00:20 01:05"},
		{"02:10 01:50 01:10 01:50 01:10", "", "02:10 01:50 01:10 00:50 00:10"},
		{"00:30 01:30 01:30 02:30", "", "23:30 00:30 01:30 02:30"},
		{"00:00 00:00 01:00 01:00 01:00 01:00", "", "23:00 23:00 00:00 00:00 01:00 01:00"},
		{"01:30+01 01:40+00", "", "00:30 01:40"},
		{"00:30 01:30 02:30", "", "line 3"},
		{"00:30 01:30", "", "line 3"},
		{"01:50 01:30 01:10", "", "line 4"},
		{"01:30 02:30", "first", "00:30 02:30"},
		{"01:30 02:30", "second", "01:30 02:30"},
	} {
		c.query(t, "DROP STREAM IF EXISTS s")
		text := "at\n" + day + strings.ReplaceAll(test.local, " ", "\n"+day) + "\n"
		printed, err := server.load(bounded(t), fileOf(text), load.Options{Create: true, TimeZone: "Europe/London", RepeatedHour: test.flag})
		if strings.HasPrefix(test.want, "line") {
			if err == nil || !strings.HasPrefix(err.Error(), test.want) || !strings.Contains(err.Error(), "ambiguous") {
				t.Errorf("%s gives %v", test.local, err)
			}
			continue
		}
		check(t, err)
		expect(t, c.query(t, "COPY (SELECT to_char(at, 'HH24:MI') FROM history.s) TO STDOUT")[:len(test.want)], strings.ReplaceAll(test.want, " ", "\n"))
		expect(t, strings.Contains(printed, "slack"), strings.HasPrefix(test.local, "02:10"))
	}
}
