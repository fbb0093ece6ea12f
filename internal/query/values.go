package query

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/language"

	"antlion/capture"
	"antlion/internal/text/addrlist"
	"antlion/internal/text/inert"
)

var (
	cveID       = regexp.MustCompile(`^(?i:CVE-)?(\d{4}-\d{4,})$`)
	hashPrefix  = regexp.MustCompile(`^[0-9a-fA-F]{1,64}$`)
	statusClass = regexp.MustCompile(`^[1-5][xX]{2}$`)
	dayCount    = regexp.MustCompile(`^(\d+(?:\.\d+)?)([dw])(.*)$`)
)

// quoted shows a user's value in a message.
func quoted(value string) string {
	const longest = 40
	return strconv.Quote(inert.Clip(value, longest))
}

func parseText(value string) (Term, error) { return Term{Text: value}, nil }
func parseName(value string) (Term, error) { return Term{Text: value, Exact: true}, nil }

func parsePart(value string) (Term, error) {
	text, exact := strings.CutPrefix(value, "=")
	return Term{Text: text, Exact: exact}, nil
}

func parseChoice(field Field, value string, choices []string) (Term, error) {
	if lower := strings.ToLower(value); slices.Contains(choices, lower) || len(choices) == 0 {
		return Term{Text: lower, Exact: true}, nil
	}
	name := string(field)
	if field == Is || field == Has {
		name += ": value"
	}
	if near := nearest(value, choices); near != "" {
		return Term{}, fmt.Errorf("unknown %s %s: did you mean %q?", name, quoted(value), near)
	}
	return Term{}, fmt.Errorf("unknown %s %s: use one of %s", name, quoted(value), strings.Join(choices, ", "))
}

// nearest returns the choice that word is probably a slip for, or "".
func nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", min(2, len(word)/2)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(word, choice); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.Contains(c, word) }); best == "" && i >= 0 && len(word) > 2 {
		return choices[i]
	}
	return best
}

func parseCVE(value string) (Term, error) {
	m := cveID.FindStringSubmatch(value)
	if m == nil {
		return Term{}, fmt.Errorf("%s is not a CVE id such as CVE-2026-40217", quoted(value))
	}
	return Term{Text: "CVE-" + m[1], Exact: true}, nil
}

func parseHash(value string) (Term, error) {
	if !hashPrefix.MatchString(value) {
		return Term{}, fmt.Errorf("%s is not the start of a SHA-256: use 1 to 64 hexadecimal digits", quoted(value))
	}
	return Term{Text: strings.ToLower(value)}, nil
}

func parseHeaderOrder(value string) (Term, error) {
	if !hashPrefix.MatchString(value) {
		return Term{}, fmt.Errorf("%s is not the start of a header-order fingerprint, which is hexadecimal: the header field finds a header's text", quoted(value))
	}
	return Term{Text: strings.ToLower(value)}, nil
}

func parseVisit(value string) (Term, error) {
	id, ok := capture.ParseVisitID(value)
	if !ok {
		return Term{}, fmt.Errorf("%s is not a visit's id such as v12", quoted(value))
	}
	return Term{Min: int64(id), Max: int64(id)}, nil
}

func parseCountry(value string) (Term, error) {
	code := strings.ToUpper(value)
	if code == "UK" {
		code = "GB"
	}
	if _, err := language.ParseRegion(code); err != nil || len(code) != 2 {
		return Term{}, fmt.Errorf("%s is not a two-letter country code such as SE", quoted(value))
	}
	return Term{Text: code, Exact: true}, nil
}

func parseNetwork(value string) (Term, error) {
	network, ok := addrlist.Network(value)
	if !ok {
		return Term{}, fmt.Errorf("%s is not an address or a network such as 203.0.113.0/24", quoted(value))
	}
	return Term{Network: network}, nil
}

// ranged parses a value that may follow a comparison. bounds gives the numbers that the value itself stands for.
func ranged(bounds func(string) (low, high int64, err error)) func(string) (Term, error) {
	return func(value string) (Term, error) {
		operand := strings.TrimLeft(value, "<>=")
		low, high, err := bounds(operand)
		switch operator := value[:len(value)-len(operand)]; operator {
		case "", "=":
			return Term{Min: low, Max: high}, err
		case ">":
			return Term{Min: high + 1, Max: math.MaxInt64}, err
		case ">=":
			return Term{Min: low, Max: math.MaxInt64}, err
		case "<":
			return Term{Max: low - 1}, err
		case "<=":
			return Term{Max: high}, err
		default:
			return Term{}, fmt.Errorf("unknown comparison %s: use >, >=, < or <=", quoted(operator))
		}
	}
}

func bounded(value, what string, largest uint64) (low, high int64, err error) {
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil || n > largest {
		return 0, 0, fmt.Errorf("%s is not %s", quoted(value), what)
	}
	return int64(n), int64(n), nil
}

func severityBounds(name string) (low, high int64, err error) {
	t, err := parseChoice(Severity, name, severities)
	rank := int64(slices.Index(severities, t.Text))
	return rank, rank, err
}

func portBounds(port string) (low, high int64, err error) {
	return bounded(port, "a port from 0 to 65535", math.MaxUint16)
}

func asnBounds(asn string) (low, high int64, err error) {
	if len(asn) > 2 && strings.EqualFold(asn[:2], "AS") {
		asn = asn[2:]
	}
	return bounded(asn, "an AS number such as 64496", math.MaxUint32)
}

func statusBounds(status string) (low, high int64, err error) {
	if statusClass.MatchString(status) {
		low := int64(status[0]-'0') * 100
		return low, low + 99, nil
	}
	return bounded(status, "a status such as 401 or 4xx", 999)
}

func (l Language) parseSince(value string) (Term, error) {
	start, _, err := l.parseTime(value)
	return Term{Min: start.UnixMicro(), Max: math.MaxInt64}, err
}

func (l Language) parseUntil(value string) (Term, error) {
	_, end, err := l.parseTime(value)
	return Term{Min: math.MinInt64, Max: end.UnixMicro() - 1}, err
}

// parseTime returns the start and end of a date, or else one moment twice.
func (l Language) parseTime(value string) (start, end time.Time, err error) {
	if day, err := time.Parse(time.DateOnly, value); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	stamp := strings.Replace(strings.ToUpper(value), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, stamp); err == nil {
			return t, t, nil
		}
	}
	age, err := parseAge(value)
	if err != nil {
		return start, end, fmt.Errorf("%s is not a time: use an age (30m, 24h, 7d, 2w), a date (2026-03-01) or RFC 3339 (2026-03-01T12:00:00Z)", quoted(value))
	}
	return l.Now.Add(-age), l.Now.Add(-age), nil
}

// parseAge is [time.ParseDuration] with days and weeks.
func parseAge(value string) (time.Duration, error) {
	if m := dayCount.FindStringSubmatch(value); m != nil {
		days, err := strconv.ParseFloat(m[1], 64)
		if err != nil {
			return 0, err
		}
		if m[2] == "w" {
			days *= 7
		}
		value = fmt.Sprintf("%fh%s", days*24, m[3])
	}
	age, err := time.ParseDuration(value)
	if age < 0 {
		return 0, errors.New("negative age")
	}
	return age, err
}
