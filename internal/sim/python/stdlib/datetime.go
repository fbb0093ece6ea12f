package stdlib

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

var (
	dateType      = partialType("datetime.date")
	datetimeType  = python.NewType("datetime.datetime", dateType)
	timedeltaType = partialType("datetime.timedelta")
	timezoneType  = partialType("datetime.timezone")
	utc           = &python.Object{Class: timezoneType}
)

// A moment is a date or datetime. The make-believe machine keeps UTC, the only zone modelled.
type moment struct {
	time.Time
	hasTime, aware bool
}

// A timedelta counts microseconds.
type timedelta int64

const microsecondsPerDay = 86400e6

func (m moment) Type() *python.Type {
	if m.hasTime {
		return datetimeType
	}
	return dateType
}

func (timedelta) Type() *python.Type { return timedeltaType }

// momentOf makes an instance of the class that a constructor or class method was called on.
func momentOf(c python.Call, t time.Time, zone python.Value) moment {
	if !c.Self.(*python.Type).Extends(datetimeType) {
		return moment{Time: t.Truncate(24 * time.Hour)}
	}
	return moment{t.Truncate(time.Microsecond), true, python.Given(zone)}
}

func (m moment) iso(separator string) string {
	text := m.Format(time.DateOnly)
	if m.hasTime {
		text += separator + strings.TrimSuffix(m.Format("15:04:05.000000"), ".000000")
	}
	if m.aware {
		text += "+00:00"
	}
	return text
}

func (m moment) plus(d timedelta) moment {
	if m.Time = time.UnixMicro(m.UnixMicro() + int64(d)).UTC(); !m.hasTime {
		m.Time = m.Truncate(24 * time.Hour)
	}
	return m
}

func fillDatetime(_ *python.Interp, m *python.Module) {
	m.Classes(dateType, datetimeType, timedeltaType, timezoneType)
	m.Set("UTC", utc)
}

func newMoment(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "year", "month", "day", "hour?", "minute?", "second?", "microsecond?", "tzinfo?")
	part := func(i int) int { return in.IntOr(args[i], 0) }
	t := time.Date(part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), part(6)*1000, time.UTC)
	if part(1) < 1 || part(1) > 12 {
		in.Raise(python.ValueError, "month must be in 1..12")
	} else if t.Day() != part(2) {
		in.Raise(python.ValueError, "day is out of range for month")
	}
	return momentOf(c, t, args[7])
}

func defineDate() {
	now := func(in *python.Interp, c python.Call) python.Value {
		return momentOf(c, readClock(in), in.Bind(c, "tz?")[0])
	}
	text := func(show func(m moment) string) python.Native {
		return func(in *python.Interp, c python.Call) python.Value { return in.NewStr(show(c.Self.(moment))) }
	}
	format := func(in *python.Interp, c python.Call) python.Value {
		if layout := in.Text(in.Bind(c, "format")[0]); layout != "" {
			return in.NewStr(strftime(in, layout, c.Self.(moment).Time))
		}
		return in.NewStr(in.Str(c.Self))
	}
	add := func(_ *python.Interp, c python.Call) python.Value {
		if d, ok := c.Arg(0).(timedelta); ok {
			return c.Self.(moment).plus(d)
		}
		return python.NotImplemented
	}
	timezoneType.Constant("utc", utc)
	datetimeType.Partial = true
	datetimeType.Constructor(newMoment)
	dateType.Constructor(newMoment).ClassMethods(python.Natives{
		"now": now, "utcnow": now, "today": now,
		"fromisoformat": func(in *python.Interp, c python.Call) python.Value {
			text := in.Text(firstArgument(in, c))
			in.Budget.Step(len(text))
			for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
				if t, err := time.Parse(layout, text); err == nil {
					return momentOf(c, t, nil)
				}
			}
			return in.Gap("datetime.datetime.fromisoformat")
		},
		"strptime": strptime,
		"fromtimestamp": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "timestamp", "tz?")
			return momentOf(c, instantOr(in, args[0]), args[1])
		},
	}).Methods(python.Natives{
		"isoformat": text(func(m moment) string { return m.iso("T") }),
		"__str__":   text(func(m moment) string { return m.iso(" ") }),
		"__repr__":  text(momentRepr),
		"strftime":  format, "__format__": format, "__add__": add, "__radd__": add,
		"__sub__": func(_ *python.Interp, c python.Call) python.Value {
			switch other := c.Arg(0).(type) {
			case timedelta:
				return c.Self.(moment).plus(-other)
			case moment:
				return timedelta(c.Self.(moment).UnixMicro() - other.UnixMicro())
			}
			return python.NotImplemented
		},
		"replace": func(in *python.Interp, c python.Call) python.Value {
			m := c.Self.(moment)
			args := slices.Clone(in.Bind(c, "year?", "month?", "day?", "hour?", "minute?", "second?", "microsecond?", "tzinfo?"))
			for i, part := range m.parts() {
				args[i] = cmp.Or[python.Value](args[i], python.Int(part))
			}
			if m.aware {
				args[7] = cmp.Or[python.Value](args[7], utc)
			}
			return newMoment(in, python.Call{Self: m.Type(), Args: args})
		},
		"__hash__": func(_ *python.Interp, c python.Call) python.Value { return python.Int(c.Self.(moment).UnixMicro()) },
		"weekday":  func(_ *python.Interp, c python.Call) python.Value { return python.Int(weekday(c.Self.(moment).Time)) },
		"date": func(_ *python.Interp, c python.Call) python.Value {
			return moment{Time: c.Self.(moment).Truncate(24 * time.Hour)}
		},
		"timestamp": func(_ *python.Interp, c python.Call) python.Value {
			return python.Float(float64(c.Self.(moment).UnixMicro()) / 1e6)
		},
	}).Comparisons(func(_ *python.Interp, op pysyntax.Operator, self, other python.Value) python.Value {
		if m, ok := other.(moment); ok {
			return python.Ordered(op, self.(moment).Compare(m.Time))
		}
		return python.NotImplemented
	})
	for i, name := range strings.Fields("year month day hour minute second microsecond") {
		dateType.Getters(python.Getters{name: func(_ *python.Interp, self python.Value) python.Value {
			return python.Int(self.(moment).parts()[i])
		}})
	}
}

func (m moment) parts() []int {
	return []int{m.Year(), int(m.Month()), m.Day(), m.Hour(), m.Minute(), m.Second(), m.Nanosecond() / 1000}
}

func momentRepr(m moment) string {
	parts := m.parts()
	for len(parts) > 5 && parts[len(parts)-1] == 0 || !m.hasTime && len(parts) > 3 {
		parts = parts[:len(parts)-1]
	}
	args := strings.ReplaceAll(strings.Trim(fmt.Sprint(parts), "[]"), " ", ", ")
	if m.aware {
		args += ", tzinfo=datetime.timezone.utc"
	}
	return m.Type().Path() + "(" + args + ")"
}

func (d timedelta) split() (days, rest int64) {
	days = int64(math.Floor(float64(d) / microsecondsPerDay))
	return days, int64(d) - days*microsecondsPerDay
}

func defineTimedelta() {
	combine := func(sign timedelta) python.Native {
		return func(_ *python.Interp, c python.Call) python.Value {
			if other, ok := c.Arg(0).(timedelta); ok {
				return c.Self.(timedelta) + sign*other
			}
			return python.NotImplemented
		}
	}
	timedeltaType.Constructor(func(in *python.Interp, c python.Call) python.Value {
		args, total := in.Bind(c, "days?", "seconds?", "microseconds?", "milliseconds?", "minutes?", "hours?", "weeks?"), 0.0
		for i, unit := range []float64{microsecondsPerDay, 1e6, 1, 1e3, 60e6, 3600e6, 7 * microsecondsPerDay} {
			total += floatOr(in, args[i], 0) * unit
		}
		return timedelta(math.RoundToEven(total))
	}).Methods(python.Natives{
		"__add__": combine(1), "__sub__": combine(-1),
		"total_seconds": func(_ *python.Interp, c python.Call) python.Value {
			return python.Float(float64(c.Self.(timedelta)) / 1e6)
		},
		"__str__": func(in *python.Interp, c python.Call) python.Value {
			days, rest := c.Self.(timedelta).split()
			text := strings.TrimPrefix(strings.TrimSuffix(time.UnixMicro(rest).UTC().Format("15:04:05.000000"), ".000000"), "0")
			if days == 1 || days == -1 {
				text = fmt.Sprintf("%d day, %s", days, text)
			} else if days != 0 {
				text = fmt.Sprintf("%d days, %s", days, text)
			}
			return in.NewStr(text)
		},
	}).Getters(python.Getters{
		"days": func(_ *python.Interp, self python.Value) python.Value {
			days, _ := self.(timedelta).split()
			return python.Int(days)
		},
		"seconds": func(_ *python.Interp, self python.Value) python.Value {
			_, rest := self.(timedelta).split()
			return python.Int(rest / 1e6)
		},
	}).Comparisons(func(_ *python.Interp, op pysyntax.Operator, self, other python.Value) python.Value {
		if d, ok := other.(timedelta); ok {
			return python.Ordered(op, cmp.Compare(self.(timedelta), d))
		}
		return python.NotImplemented
	})
}

var strptimeLayout = strings.NewReplacer("%Y", "2006", "%y", "06", "%m", "1", "%d", "2", "%H", "15", "%M", "4", "%S", "5", "%B", "January", "%b", "Jan")

// strptime knows the formats that have a year and only punctuation between their fields.
func strptime(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "date_string", "format")
	text, format := in.Text(args[0]), in.Text(args[1])
	in.Budget.Step(len(text) + 4*len(format))
	if !strptimeFormat.MatchString(format) || !strings.Contains(strings.ToLower(format), "%y") {
		return in.Gap("datetime.datetime.strptime")
	}
	t, err := time.Parse(strptimeLayout.Replace(format), text)
	if err != nil {
		in.Raise(python.ValueError, "time data %s does not match format %s", in.Repr(args[0]), in.Repr(args[1]))
	}
	return momentOf(c, t, nil)
}

var strptimeFormat = regexp.MustCompile(`^(%[YymdHMSBb]([-/:.,T ]+|$))+$`)
