package shell

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var dateLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'j': "002", 'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM", 'P': "pm",
	'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'z': "-0700", 'Z': "MST", '%': "%", 'n': "\n", 't': "\t",
	'F': time.DateOnly, 'T': time.TimeOnly, 'X': time.TimeOnly, 'R': "15:04", 'r': "03:04:05 PM", 'c': time.ANSIC, 'x': "01/02/06", 'D': "01/02/06",
}

var runDate = withOptions("u|utc|universal d|date= R|rfc-email I|iso-8601 s|set=", func(p *process, o options) {
	format := "%a %b %e %T %Z %Y"
	switch {
	case len(o.operands) > 0 && strings.HasPrefix(o.operands[0], "+"):
		format = o.operands[0][1:]
	case len(o.operands) > 0:
		p.fail("invalid date '%s'", o.operands[0])
		return
	case o.has("I") && (o.has("s") || o.value("I") != ""): // -Iseconds reads as -I -s econds
		format = "%FT%T+00:00"
	case o.has("I"):
		format = "%F"
	case o.has("R"):
		format = "%a, %d %b %Y %T %z"
	case o.has("s"):
		p.fail("cannot set date: Operation not permitted")
	}
	t, ok := parseDateArgument(o.value("d"), p.Host.Now.Read().UTC())
	if !ok {
		p.gap("-d")
		p.fail("invalid date '%s'", o.value("d"))
		return
	}
	p.printDate(format, t)
})

func parseDateArgument(text string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 40); err == nil && text[0] == '@' {
		return time.Unix(seconds, 0).UTC(), true
	}
	if offset, ok := map[string]time.Duration{"": 0, "now": 0, "today": 0, "yesterday": -day, "tomorrow": day}[text]; ok {
		return now.Add(offset), true
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, time.UnixDate} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), true
		}
	}
	text, ago := strings.CutSuffix(text, " ago")
	number, name, _ := strings.Cut(text, " ")
	count, err := strconv.ParseInt(number, 10, 32)
	unit, known := map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": day, "week": 7 * day}[strings.TrimSuffix(name, "s")]
	if ago {
		count = -count
	}
	return now.Add(time.Duration(count) * unit), err == nil && known
}

func (p *process) printDate(format string, t time.Time) {
	for {
		before, rest, _ := strings.Cut(format, "%")
		directive := strings.TrimLeft(rest, "-0123456789")
		if directive == "" {
			p.println(format)
			return
		}
		p.Budget.Step(4)
		flags, text := rest[:len(rest)-len(directive)], dateField(directive[0], t)
		if digits, err := strconv.Atoi(flags); err == nil && digits > 0 && directive[0] == 'N' {
			text = text[:min(digits, len(text))]
		} else if flags == "-" && len(text) > 1 {
			text = strings.TrimLeft(text[:len(text)-1], "0 ") + text[len(text)-1:]
		}
		p.print(before, text)
		format = directive[1:]
	}
}

func dateField(letter byte, t time.Time) string {
	switch letter {
	case 's':
		return strconv.FormatInt(t.Unix(), 10)
	case 'N':
		return fmt.Sprintf("%09d", t.Nanosecond())
	case 'w':
		return strconv.Itoa(int(t.Weekday()))
	case 'u':
		return strconv.Itoa((int(t.Weekday())+6)%7 + 1)
	}
	if layout, known := dateLayouts[letter]; known {
		return t.Format(layout)
	}
	return string([]byte{'%', letter})
}
