package signature

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/text/percent"
)

// A definition is a table in a catalogue file. A request must fit one item of each list that is given.
type definition struct {
	About, CVE, Severity                         string
	Method, Path, URL, Header, Body, Text, Start []string
	Command, Fault                               []string
}

const keys = "about, cve, severity, method, path, url, header, body, text, command, start and fault"

var (
	namedFaults = []capture.Fault{capture.FaultSilent, capture.FaultHandshake, capture.FaultMalformed}
	validName   = regexp.MustCompile(`^\w[\w.-]{0,63}$`)
	validCVE    = regexp.MustCompile(`^CVE-\d{4}-\d{4,19}$`)
)

// parseFile returns the signatures of a catalogue file, in the order of their names.
func parseFile(text string) ([]Signature, error) {
	var definitions map[string]definition
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&definitions); err != nil {
		return nil, explain(err)
	}
	if len(definitions) == 0 {
		return nil, errors.New("it holds no signature")
	}
	var signatures []Signature
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		s, err := definitions[name].compile(name)
		if err != nil {
			return nil, fmt.Errorf("[%s]: %w", name, err)
		}
		signatures = append(signatures, s)
	}
	return signatures, nil
}

// explain puts the library's error in the operator's terms.
func explain(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		key := strings.Join(strict.Errors[0].Key(), ".")
		return fmt.Errorf("line %d: unknown key %q; the keys are %s", line, key, keys)
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case strings.HasSuffix(reason, "type []string"):
		reason = `want a list, as in ["a", "b"]`
	case strings.HasSuffix(reason, "type string"):
		reason = "want text in quotes"
	case strings.Contains(reason, "signature.definition"), strings.Contains(reason, "array table"):
		reason = "want a table for each signature, headed by its name, as in [acme-panel]"
	}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		return fmt.Errorf("line %d: %s", line, reason)
	}
	return errors.New(reason)
}

func (d definition) compile(name string) (s Signature, err error) {
	s = Signature{Finding: capture.Finding{Name: name, CVE: strings.ToUpper(d.CVE)}, About: d.About}
	switch {
	case !validName.MatchString(name):
		return s, errors.New("want a name of up to 64 letters, digits and hyphens")
	case s.CVE != "" && !validCVE.MatchString(s.CVE):
		return s, fmt.Errorf("cve %q: want an id such as CVE-2021-44228", d.CVE)
	case d.Severity != "":
		if err := s.Severity.UnmarshalText([]byte(d.Severity)); err != nil {
			return s, err
		}
	}
	s.rules, err = d.rules()
	return s, err
}

// rules returns one for each path, since they differ in reach.
func (d definition) rules() (rules []rule, err error) {
	var base rule
	if len(d.Method) > 0 {
		base.methods = lists.Map(d.Method, strings.ToUpper)
	}
	for _, markers := range []struct {
		texts []string
		parts []part
	}{{d.URL, []part{partURL}}, {d.Header, []part{partHeader}}, {d.Body, []part{partBody}}, {d.Text, anywhere}} {
		texts := lists.Map(markers.texts, fold)
		if slices.Contains(texts, "") {
			return nil, errors.New("a blank marker would match every request")
		}
		if len(texts) > 0 {
			base.conditions = append(base.conditions, condition{markers.parts, lists.Map(texts, containing)})
			base.reach = everywhere
		}
	}
	if len(d.Command) > 0 {
		base.conditions = append(base.conditions, condition{[]part{partCommand}, lists.Map(d.Command, commandPattern)})
		base.reach = everywhere
	}
	if len(d.Start) > 0 {
		base.conditions = append(base.conditions, condition{[]part{partStart}, lists.Map(d.Start, startPattern)})
	}
	for _, fault := range d.Fault {
		if !slices.Contains(namedFaults, capture.Fault(fault)) {
			return nil, fmt.Errorf("fault %q: want one of %s", fault, namedFaults)
		}
	}
	if len(d.Fault) > 0 {
		faults := lists.Map(d.Fault, func(fault string) pattern { return pattern{fault} })
		base.conditions = append(base.conditions, condition{[]part{partFault}, faults})
	}
	for _, path := range d.Path {
		if !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "*") || strings.Contains(path, "?") {
			return nil, fmt.Errorf(`path %q: want one that starts with / or *, and its query under "url"`, path)
		}
		if strings.Trim(path, "/*") == "" && path != "/" && base.conditions == nil {
			return nil, fmt.Errorf("path %q alone would match every request", path)
		}
		u := base
		u.conditions = slices.Concat([]condition{pathCondition(strings.Split(path, "*"))}, base.conditions)
		if path[0] == '*' {
			u.reach = max(u.reach, notFound)
		}
		rules = append(rules, u)
	}
	if rules != nil {
		return rules, nil
	}
	if base.conditions == nil {
		return nil, errors.New("want a path, url, header, body, text, command, start or fault to match")
	}
	return []rule{base}, nil
}

func pathCondition(pieces []string) condition {
	return condition{[]part{partPath}, []pattern{pathPattern(pieces)}}
}

func commandPattern(name string) pattern { return containing(";" + strings.ToLower(name) + ";") }

func startPattern(start string) pattern {
	return lists.Map(strings.Split(start+"*", "*"), percent.Decode)
}
