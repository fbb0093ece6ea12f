package signature

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"antlion/capture"
)

const (
	// maxSteps bounds the requests that are taken from one template.
	maxSteps = 256
	// maxSharers is how many templates may be named for one request that attacks nothing, such as a login.
	maxSharers = 3
	maxName    = 64
)

// templateFile is what is read of a nuclei template. Its matchers are about the reply, and do not matter here.
type templateFile struct {
	ID   string
	Info struct {
		Name, Severity string
		Classification struct {
			CVE stringList `yaml:"cve-id"`
		}
	}
	SelfContained  bool `yaml:"self-contained"`
	Variables      map[string]stringList
	HTTP, Requests []templateRequest // the second is the older name
}

type templateRequest struct {
	Method, Body string
	Path, Raw    stringList
	Headers      map[string]string
	Payloads     map[string]stringList
}

// A stringList is one string or several.
type stringList []string

func (l *stringList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]string)(l))
	}
	*l = stringList{node.Value}
	return nil
}

// A template is a nuclei template, reduced to the requests that it would send.
type template struct {
	Signature
	steps []step
	// direct says that each of its requests is the attack itself, and none a login or a check of the version.
	direct bool
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

func parseTemplate(path, text string) (*template, error) {
	var f templateFile
	if err := yaml.Unmarshal([]byte(text), &f); err != nil {
		return nil, fmt.Errorf("not a nuclei template: %s", strings.Join(strings.Fields(err.Error())[1:], " "))
	}
	requests := slices.Concat(f.HTTP, f.Requests)
	name := strings.TrimLeft(notInName.ReplaceAllString(f.ID, "-"), ".-")
	// Nuclei keeps its own settings among the templates, as .yml.
	if name == "" && (requests != nil || filepath.Ext(path) != ".yml") {
		return nil, errors.New("not a nuclei template: it has no id")
	}
	t := &template{Signature: Signature{About: strings.Join(strings.Fields(f.Info.Name), " "), File: path}}
	t.Finding = capture.Finding{Name: name[:min(len(name), maxName)], CVE: f.cve()}
	severity := strings.ToLower(strings.TrimSpace(f.Info.Severity))
	isNone := severity == "" || strings.HasPrefix(severity, "info") || severity == "unknown"
	if !isNone && t.Severity.UnmarshalText([]byte(severity)) != nil {
		return nil, fmt.Errorf("severity %q: want info, low, medium, high, critical or unknown", f.Info.Severity)
	}
	if f.SelfContained { // its requests go to fixed hosts
		return t, nil
	}
	for _, r := range requests {
		t.steps = append(t.steps, r.steps(f.Variables)...)
	}
	t.steps = t.steps[:min(len(t.steps), maxSteps)]
	t.direct = len(requests) == 1 && len(requests[0].Raw) <= 1 && !strings.Contains(text, "compare_versions(")
	return t, nil
}

func (f *templateFile) cve() string {
	for id := range strings.SplitSeq(strings.Join(append(f.Info.Classification.CVE, f.ID), ","), ",") {
		if id = strings.ToUpper(strings.TrimSpace(id)); validCVE.MatchString(id) {
			return id
		}
	}
	return ""
}

func (r templateRequest) steps(variables map[string]stringList) (steps []step) {
	add := func(method, target string, header []string, body string) {
		for _, target := range r.expand(target, variables) {
			if s, ok := newStep(method, target, header, body); ok {
				steps = append(steps, s)
			}
		}
	}
	var header []string
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		header = append(header, name+": "+r.Headers[name])
	}
	for _, path := range r.Path {
		add(cmp.Or(r.Method, "GET"), path, header, r.Body)
	}
	for _, raw := range r.Raw {
		raw = strings.TrimSpace(strings.ReplaceAll(raw, "\r\n", "\n"))
		for strings.HasPrefix(raw, "@") { // a note to nuclei, such as @timeout
			_, raw, _ = strings.Cut(raw, "\n")
			raw = strings.TrimSpace(raw)
		}
		head, body, _ := strings.Cut(raw, "\n\n")
		lines := strings.Split(head, "\n")
		method, rest, _ := strings.Cut(lines[0], " ")
		target, _, _ := strings.Cut(rest, " HTTP/")
		add(method, target, lines[1:], body)
	}
	return steps
}

// expand returns a target for each item of the lists of payloads that it names, and fills in fixed variables.
func (r templateRequest) expand(target string, variables map[string]stringList) []string {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		// A lone word is a value that the scanner's user may change, and not a piece of the path.
		if value := variables[name]; len(value) == 1 && strings.Contains(value[0], "/") && len(target) < maxEnd {
			target = strings.Replace(target, "{{"+name+"}}", value[0], 1)
		}
	}
	targets := []string{target}
	for _, name := range slices.Sorted(maps.Keys(r.Payloads)) {
		values, placeholder := r.Payloads[name], "{{"+name+"}}"
		isWordList := len(values) == 1 && strings.HasSuffix(values[0], ".txt")
		if isWordList || !strings.Contains(target, placeholder) || len(targets)*len(values) > maxSteps {
			continue
		}
		var filled []string
		for _, t := range targets {
			for _, value := range values {
				filled = append(filled, strings.Replace(t, placeholder, value, 1))
			}
		}
		targets = filled
	}
	return targets
}

// convertTemplates gives each a signature for its attacks and one for its probes, and counts those that have any.
func convertTemplates(templates []*template) (signatures []Signature, used int) {
	// A request that many templates make is named after the mildest, which is the one that only detects the product.
	sharers := map[string][]*template{}
	for _, t := range slices.SortedStableFunc(slices.Values(templates), func(a, b *template) int {
		return cmp.Compare(a.Severity, b.Severity)
	}) {
		for _, s := range t.steps {
			same := func(u *template) bool { return u.Name == t.Name }
			if key := s.String(); len(sharers[key]) < maxSharers && !slices.ContainsFunc(sharers[key], same) {
				sharers[key] = append(sharers[key], t)
			}
		}
	}
	for _, t := range templates {
		exploit, probe := t.Signature, t.Signature
		probe.Finding = capture.Finding{Name: t.Name}
		for _, s := range t.steps {
			switch others := sharers[s.String()]; {
			case t.Severity > capture.SeverityNone && (s.hostile || len(others) == 1 && t.isAttack(s)):
				exploit.rules = append(exploit.rules, s.rule)
			case s.hostile || slices.Contains(others, t):
				probe.rules = append(probe.rules, s.rule)
			}
		}
		if exploit.rules != nil || probe.rules != nil {
			used++
		}
		for _, s := range []Signature{exploit, probe} {
			if s.rules != nil {
				signatures = append(signatures, s)
			}
		}
	}
	return signatures, used
}

// isAttack reports whether a request with no hostile text is still one that only an attacker sends.
func (t *template) isAttack(s step) bool {
	switch {
	case !t.direct || !s.isDistinctive() || s.routine:
		return false
	case !s.reads() && s.unusual-s.unusualInPath >= minUnusual:
		return true
	case s.path == "/" || s.unusual < 2*minUnusual: // a crawler could ask for it
		return false
	case s.unusual > s.unusualInPath:
		return t.CVE != "" || t.Severity >= capture.SeverityHigh
	}
	isStatic := slices.Contains(staticFiles, filepath.Ext(s.path))
	return t.CVE != "" && strings.ContainsAny(s.path[1:], "/.") && !isStatic && !s.isShipped()
}

var staticFiles = strings.Fields(".txt .md .html .htm .js .css .map .png .gif .jpg .svg .ico")
