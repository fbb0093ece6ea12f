package stdlib

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

const (
	// clockTick is how far the clock moves when it is read, so that code which times itself gets more than zero.
	clockTick = 1873 * time.Nanosecond
	// longestSleep keeps the clock within what Go can count.
	longestSleep = 365 * 24 * time.Hour
	// monotonicPeriod stands for the time since the machine started.
	monotonicPeriod = 41 * 24 * time.Hour
)

var structTimeType = newRecordType("time.struct_time", "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst")

func readClock(in *python.Interp) time.Time {
	in.Now = in.Now.Add(clockTick)
	return in.Now.Read().UTC()
}

func fillTime(_ *python.Interp, m *python.Module) {
	clock := func(period time.Duration, nanoseconds bool) python.Native {
		return func(in *python.Interp, _ python.Call) python.Value {
			now := readClock(in).UnixNano() % int64(period)
			if nanoseconds {
				return python.Int(now)
			}
			return python.Float(float64(now) / 1e9)
		}
	}
	const never = 1<<63 - 1
	calendar := func(in *python.Interp, c python.Call) python.Value {
		t := instantOr(in, in.Bind(c, "secs?")[0])
		parts := []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday(t), t.YearDay(), 0}
		return in.Call(structTimeType, lists.Map(parts, func(n int) python.Value { return python.Int(n) })...)
	}
	m.Functions(python.Natives{
		"time": clock(never, false), "time_ns": clock(never, true), "process_time": clock(time.Hour, false),
		"monotonic": clock(monotonicPeriod, false), "monotonic_ns": clock(monotonicPeriod, true),
		"perf_counter": clock(monotonicPeriod, false), "perf_counter_ns": clock(monotonicPeriod, true),
		"gmtime": calendar, "localtime": calendar,
		"sleep": func(in *python.Interp, c python.Call) python.Value {
			Sleep(in, in.Float(in.Bind(c, "secs")[0]))
			return nil
		},
		"ctime": func(in *python.Interp, c python.Call) python.Value {
			return in.NewStr(instantOr(in, in.Bind(c, "secs?")[0]).Format(time.ANSIC))
		},
		"strftime": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "format", "t?")
			t := readClock(in)
			if args[1] != nil {
				part := func(i python.Int) int { return in.Int(in.Item(args[1], i)) }
				t = time.Date(part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 0, time.UTC)
			}
			return in.NewStr(strftime(in, in.Text(args[0]), t))
		},
	})
}

// Sleep moves the interpreter's clock on and reports the effect.
func Sleep(in *python.Interp, seconds float64) {
	if !(seconds >= 0) {
		in.Raise(python.ValueError, "sleep length must be non-negative")
	}
	in.Cause(effect.Sleep, strconv.FormatFloat(seconds, 'g', -1, 64), "")
	in.Now = in.Now.Add(time.Duration(min(seconds, longestSleep.Seconds()) * float64(time.Second)))
}

func instantOr(in *python.Interp, seconds python.Value) time.Time {
	if !python.Given(seconds) {
		return readClock(in)
	}
	return time.UnixMicro(int64(in.Float(seconds) * 1e6)).UTC()
}

// weekday counts from Monday.
func weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

var strftimeLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'j': "002", 'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'z': "-0700", 'Z': "MST", '%': "%",
	'F': time.DateOnly, 'T': time.TimeOnly, 'X': time.TimeOnly, 'c': time.ANSIC, 'x': "01/02/06", 'D': "01/02/06",
}

func strftime(in *python.Interp, format string, t time.Time) string {
	in.Budget.Step(len(format))
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if !found || rest == "" {
			return out.String() + format
		}
		out.WriteString(before)
		switch layout, known := strftimeLayouts[rest[0]]; {
		case known:
			out.WriteString(t.Format(layout))
		case rest[0] == 'f':
			fmt.Fprintf(&out, "%06d", t.Nanosecond()/1000)
		case rest[0] == 's':
			fmt.Fprint(&out, t.Unix())
		default:
			out.WriteString("%" + rest[:1])
		}
		format = rest[1:]
	}
}
