package signature

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A part is a piece of a request that can be searched.
type part int

const (
	partPath part = iota
	partURL       // the path and the query
	partHeader
	partBody
	partStart // the first bytes, as they came
	partFault
	partCommand // the programs that its values would run
	partCount
)

var (
	partNames = [partCount]string{"path", "url", "header", "body", "start", "fault", "command"}
	anywhere  = []part{partURL, partHeader, partBody}
)

// A pattern is the fixed pieces of a text, with anything between them. An empty piece at an end leaves it open.
type pattern []string

func containing(marker string) pattern { return pattern{"", marker, ""} }

// pathPattern folds the pieces of a path, which ends in a slash as a request's does.
func pathPattern(pieces []string) pattern {
	p := make(pattern, len(pieces))
	for i, piece := range pieces {
		if i == len(pieces)-1 && piece != "" {
			piece += "/"
		}
		p[i] = withoutDotFolders(fold(piece))
	}
	return p
}

func (p pattern) matches(text string) bool {
	if len(p) == 1 {
		return text == p[0]
	}
	text, ok := strings.CutPrefix(text, p[0])
	for _, piece := range p[1 : len(p)-1] {
		if !ok {
			break
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return ok && strings.HasSuffix(text, p[len(p)-1])
}

// A condition holds if any of its patterns matches any of its parts.
type condition struct {
	parts    []part
	patterns []pattern
}

func (c condition) holds(texts *[partCount]string) bool {
	for _, in := range c.parts {
		for _, p := range c.patterns {
			if texts[in] != "" && p.matches(texts[in]) {
				return true
			}
		}
	}
	return false
}

// A reach says how far a rule applies to the routes that a decoy serves.
type reach int

const (
	unserved reach = iota // not at all, since an ordinary call could match
	notFound              // where the route finds nothing, as in a folder of static files
	everywhere
)

// A rule matches a request that has one of its methods, if it lists any, and meets all its conditions.
type rule struct {
	methods    []string
	conditions []condition
	reach      reach
}

func (u *rule) matches(r *request) bool {
	if r.served && (u.reach == unserved || u.reach == notFound && r.event.Status != http.StatusNotFound) {
		return false
	}
	return (u.methods == nil || slices.Contains(u.methods, r.method)) && u.holds(&r.texts)
}

func (u *rule) holds(texts *[partCount]string) bool {
	return !slices.ContainsFunc(u.conditions, func(c condition) bool { return !c.holds(texts) })
}

// isGeneric reports whether it is for a kind of attack, rather than for one product's path or header.
func (u *rule) isGeneric() bool {
	return len(u.conditions) == 1 && u.conditions[0].parts[0] != partPath && u.reach == everywhere
}

// isByPath reports whether it looks at nothing but the path.
func (u *rule) isByPath() bool {
	return !slices.ContainsFunc(u.conditions, func(c condition) bool { return c.parts[0] != partPath })
}

func (u *rule) String() string {
	var clauses []string
	if u.methods != nil {
		clauses = append(clauses, strings.Join(u.methods, " or "))
	}
	for _, c := range u.conditions {
		name, texts := "text", make([]string, len(c.patterns))
		if len(c.parts) == 1 {
			name = partNames[c.parts[0]]
		}
		for i, p := range c.patterns {
			texts[i] = fmt.Sprintf("%q", strings.Join(p, "*"))
		}
		clauses = append(clauses, name+" "+strings.Join(texts, " or "))
	}
	return strings.Join(clauses, ", ")
}
