package datetime

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"aurora-sql/internal/base/sqlerr"
)

// What depends on the types of a call is checked against PostgreSQL's answers in package builtin.

var (
	timestamps = rapid.OneOf(rapid.Int64Range(minTimestamp, endTimestamp-1), rapid.Int64Range(-40000*Day, 40000*Day))
	intervals  = rapid.Custom(func(t *rapid.T) Interval {
		return Interval{rapid.Int64Min(NegInfinity+1).Draw(t, "micros"), rapid.Int32().Draw(t, "days"), rapid.Int32().Draw(t, "months")}
	})
)

func mustLoad(t testing.TB, name string) *Zone {
	t.Helper()
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// outcome is a text, or else the SQLSTATE of an error.
func outcome(text []byte, err error) string {
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	return string(text)
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		timestamp := timestamps.Draw(t, "timestamp")
		date, want := ToDate(timestamp, nil), ToTime(timestamp)
		year, month, day := civil(date)
		wantYear, wantWeek := want.ISOWeek()
		got := [...]int64{year, month, day, weekday(date), dayOfYear(date), isoYear(date), isoWeek(date), dateOf(year, month, day)}
		for i, n := range [...]int{want.Year(), int(want.Month()), want.Day(), int(want.Weekday()), want.YearDay(), wantYear, wantWeek, int(date)} {
			if got[i] != int64(n) {
				t.Fatalf("%v gave %v", want, got)
			}
		}
	})
}

func TestTextRoundTrips(t *testing.T) {
	zones := []*Zone{nil, mustLoad(t, "Europe/Berlin"), mustLoad(t, "America/St_Johns"), mustLoad(t, "5.75")}
	rapid.Check(t, func(t *rapid.T) {
		timestamp, zone := timestamps.Draw(t, "timestamp"), rapid.SampledFrom(zones).Draw(t, "zone")
		if got, err := ParseTimestamp(AppendTimestamp(nil, timestamp)); got != timestamp {
			t.Errorf("timestamp came back as %d, %v", got, err)
		}
		if got, err := ParseTimestamptz(AppendTimestamptz(nil, timestamp, zone), nil); got != timestamp {
			t.Errorf("timestamptz came back as %d, %v", got, err)
		}
		date := rapid.Int64Range(minDate, endDate-1).Draw(t, "date")
		if got, err := ParseDate(AppendDate(nil, date)); got != date {
			t.Errorf("date came back as %d, %v", got, err)
		}
		iv := intervals.Draw(t, "interval")
		if got, err := ParseInterval(AppendInterval(nil, iv)); got != iv {
			t.Errorf("%v came back as %v, %v", iv, got, err)
		}
	})
}

func TestJustifyingKeepsAnIntervalsLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		iv := intervals.Draw(t, "interval")
		for _, justify := range []func() (Interval, error){iv.Justify, iv.JustifyDays, iv.JustifyHours} {
			if got, err := justify(); err == nil && got.Compare(iv) != 0 {
				t.Errorf("%v became %v", iv, got)
			}
		}
	})
}

func TestAPatternsTextDoesNotDependOnTheRowBefore(t *testing.T) {
	zone := mustLoad(t, "Europe/Berlin")
	clocksGoBack := FromTime(time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC))
	for _, k := range keywords {
		used, _ := CompilePattern(k.name)
		instant := clocksGoBack - 2*Hour
		for _, step := range []int64{1, -2, Second, Minute, Hour, Hour, 12 * Hour, Day, -Day} {
			instant += step
			fresh, _ := CompilePattern(k.name)
			if got, want := used.AppendTimestamptz(nil, instant, zone), fresh.AppendTimestamptz(nil, instant, zone); string(got) != string(want) {
				t.Errorf("%s at %v is %s, want %s", k.name, ToTime(instant), got, want)
			}
		}
	}
}

func TestIntervalModifiers(t *testing.T) {
	mod := func(fields, precision int32) int32 { return fields<<16 | precision }
	const all, full = 0x7fff, 0xffff
	for _, c := range []struct {
		text   string
		typmod int32
		want   string
	}{
		{"10", mod(secondBit, full), "00:00:10"},
		{"10", mod(minuteBit, full), "00:10:00"},
		{"1.9", mod(yearBit, full), "1 year"},
		{"14", mod(yearBit|monthBit, full), "1 year 2 mons"},
		{"1 2", mod(dayBit|hourBit, full), "1 day 02:00:00"},
		{"1 day 2:03:04", mod(dayBit, full), "1 day"},
		{"2:03", mod(minuteBit|secondBit, full), "00:02:03"},
		{"-2:03:04", mod(hourBit|minuteBit, full), "-02:03:00"},
		{"-1.2345 s", mod(all, 3), "-00:00:01.235"},
	} {
		iv, err := ParseIntervalMod([]byte(c.text), c.typmod)
		if got := outcome(AppendInterval(nil, iv), err); got != c.want {
			t.Errorf("%q with modifier %#x is %s, want %s", c.text, c.typmod, got, c.want)
		}
	}
}

func TestZoneNames(t *testing.T) {
	for name, want := range map[string]string{
		"utc": "UTC", "EUROPE/isle_of_man": "Europe/Isle_of_Man", "etc/gmt+5": "Etc/GMT+5", "est5edt": "EST5EDT",
		"-3.5": "<-03:30>+03:30", "2": "<+02>-02", "utc+3": "UTC+3", "+05:30": "+05:30",
		"": "22023", "Local": "22023", "PDT": "22023", "Europe": "22023", "Europe/../UTC": "22023", "200": "22023",
	} {
		zone, err := LoadZone(name)
		if got := outcome([]byte(zone.Name()), err); got != want {
			t.Errorf("%q is %s, want %s", name, got, want)
		}
		if again := mustLoad(t, zone.Name()); again.Offset(0) != zone.Offset(0) {
			t.Errorf("%q does not come back from its name", name)
		}
	}
}

func TestWordsThatNeedTheClock(t *testing.T) {
	zone, now := mustLoad(t, "Asia/Tokyo"), FromTime(time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC))
	for text, want := range map[string]string{
		"now": "2026-03-02 08:30:00+09", "today": "2026-03-02 00:00:00+09",
		"Tomorrow 10:00": "2026-03-03 10:00:00+09", "yesterday": "2026-03-01 00:00:00+09",
	} {
		instant, err := ParseTimestamptzAt([]byte(text), zone, now)
		if got := outcome(AppendTimestamptz(nil, instant, zone), err); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
		if _, err := ParseTimestamptz([]byte(text), zone); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
			t.Errorf("%q without a clock gave %v", text, err)
		}
	}
}

func TestISOFormsDoNotAllocate(t *testing.T) {
	zone, buffer := mustLoad(t, "Europe/Berlin"), make([]byte, 0, 64)
	for _, text := range []string{"2026-01-01 10:00:00", "2026-01-01T10:00:00.123456789Z", "2026-01-01 10:00:00.5+05:30"} {
		allocations := testing.AllocsPerRun(10, func() {
			instant, _ := ParseTimestamptz(append(buffer, text...), zone)
			AppendTimestamptz(buffer, instant, zone)
		})
		if allocations != 0 {
			t.Errorf("%q allocates %v times", text, allocations)
		}
	}
}

// FuzzParse checks that the fast path agrees with the general one, and that whatever is read is in range.
func FuzzParse(f *testing.F) {
	f.Add("2026-03-01T10:00:00.1234567+05:30", `YYYY-MM-DD"T"HH24:MI:SS.US TZH`)
	f.Add("March 1, 2026 3:04 PM Europe/Berlin", "FMMonth DDth, IYYY J")
	f.Add("1-2 3.5 days -4:05:06 ago", "FXY,YYY RM")
	f.Add("P1Y2.5MT-3S", `\"OF`)
	f.Fuzz(func(t *testing.T, text, template string) {
		instant, err := ParseTimestamptz([]byte(text), nil)
		if err == nil {
			m, err := readMoment(text, nil, NoClock)
			if general, _ := m.instant(nil); err != nil || general != instant || CheckTimestamp(instant) != nil {
				t.Errorf("read as %d, and generally as %d, %v", instant, general, err)
			}
		}
		if date, err := ParseDate([]byte(text)); err == nil && CheckDate(date) != nil {
			t.Errorf("date %d is out of range", date)
		}
		iv, _ := ParseInterval([]byte(text))
		if again, err := ParseInterval(AppendInterval(nil, iv)); again != iv && iv.Micros != NegInfinity {
			t.Errorf("%v came back as %v, %v", iv, again, err)
		}
		pattern, err := CompilePattern(template)
		if err != nil {
			return
		}
		_, _ = pattern.AppendInterval(nil, iv)
		if instant, err := pattern.ParseTimestamptz([]byte(text), nil); err == nil {
			if !inRange(instant) {
				t.Errorf("%s is out of range", pattern.AppendTimestamp(nil, instant))
			}
			pattern.AppendTimestamptz(nil, instant, nil)
		}
	})
}

func BenchmarkParseTimestamptz(b *testing.B) {
	for name, text := range map[string][]byte{"iso": []byte("2026-01-01 10:00:00.123+00"), "general": []byte("2001/01/01 06:55")} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = ParseTimestamptz(text, nil)
			}
		})
	}
}

func BenchmarkAppendTimestamptz(b *testing.B) {
	for _, name := range []string{"UTC", "Europe/Berlin"} {
		b.Run(name, func(b *testing.B) {
			zone, buffer := mustLoad(b, name), make([]byte, 0, 64)
			b.ReportAllocs()
			for b.Loop() {
				AppendTimestamptz(buffer, 9556*Day+10*Hour+123*Millisecond, zone)
			}
		})
	}
}
