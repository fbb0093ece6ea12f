package signature

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"antlion/capture"
)

const (
	// maxMarkers bounds the markers that are taken from each part of a template's request, and maxMarker their length.
	maxMarkers = 6
	maxMarker  = 128
	minMarker  = 3
	// minUnusual is how many letters and digits outside the everyday words set a request apart.
	minUnusual = 4
	// maxNesting is how deep a placeholder may lie in others.
	maxNesting = 3
	// gap stands for what a template fills in when it runs.
	gap = "\ue000"
)

// A step is one request of a nuclei template.
type step struct {
	rule
	path string
	// hostile says that its fixed text is an attack.
	hostile bool
	// unusual counts the letters and digits of that text, but for everyday words.
	unusual, unusualInPath int
	// routine says that it is a login or a call to a model, whose other words are whatever its sender likes.
	routine bool
}

var (
	// hostileTexts are as fold leaves them.
	hostileTexts = []string{
		"../", "..;/", "/etc/passwd", "/etc/shadow", "/etc/hosts", "win.ini", "file:/", "php:/", "${", "%{", "$(", "`",
		"|id", ";id", "|cat", ";cat", "|echo", ";echo", "|whoami", ";whoami", "=whoami", "wget http", "nslookup", "(){",
		"<script", "<img", "<svg", "<?php", "<?=", "<!entity", "alert(", "javascript:", "__proto__", "child_process",
		"sleep(", "md5(", "concat(", "'or", "'and", "union select", "union all select", "exec(", "eval(", "system(",
		"__import__", "java.lang",
	}
	everydayWords = strings.Fields(`about account accounts action admin api app application apps assets auth
		callback chat check code completions config console content create dashboard data debug default delete docs
		download email embeddings en error false favicon file files form format generate get graphql health help home
		html http https ico icon id images index info json key keys lang language limit list locale login logout main
		manifest me message messages metrics model models name new next null oauth offset openapi page password php
		ping profile prompt public query redirect redoc register robots role search server service services session
		set settings sign signin signup site sitemap sort source static stats status stream swagger system team test
		text theme token true txt type ui update upload url user username users utm v1 v2 v3 value version view web
		www xml`)
	routineWords = strings.Fields(`dologin login logon pass passwd password pwd signin
		chat completions embeddings messages model prompt`)
	// everydayHeaders are the starts of the names of fields that any client or proxy may send.
	everydayHeaders = strings.Fields(`accept authorization cache- cf- connection content- cookie date dnt expect
		forwarded from host if- keep-alive language origin pragma priority range referer sec- te: transfer- upgrade
		user-agent via x-api-key x-forwarded- x-real-ip x-request`)
)

// newStep reports false for a request that cannot be told from any other.
func newStep(method, target string, header []string, body string) (s step, ok bool) {
	target = strings.NewReplacer("{{BaseURL}}", "/", "{{RootURL}}", "/").Replace(strings.TrimSpace(target))
	target, _, _ = strings.Cut(withoutOrigin(withGaps(target)), "#")
	path, query, _ := strings.Cut(strings.TrimPrefix(target, gap), "?")
	if method = strings.ToUpper(withGaps(method)); !strings.Contains(method, gap) {
		s.methods = []string{method}
	}
	pieces := strings.Split("/"+path, gap)
	s.conditions = []condition{pathCondition(pieces)}
	s.path = cmp.Or(strings.TrimSuffix(strings.Join(s.conditions[0].patterns[0], "*"), "/"), "/")
	s.note(s.path)
	s.unusualInPath = s.unusual
	isOpen := len(pieces) > 1 && !s.isDistinctive()

	s.require(partURL, markersOf(query))
	s.require(partBody, markersOf(withGaps(body)))
	// Other tools send the same attack with other fields, so they count only if they hold it or nothing else does.
	var fields []string
	for _, line := range header {
		line = withGaps(strings.TrimSpace(line))
		everyday := slices.ContainsFunc(everydayHeaders, func(name string) bool {
			return strings.HasPrefix(strings.ToLower(line), name)
		})
		_, value, _ := strings.Cut(line, ":")
		telling := !everyday && strings.Trim(value, " "+gap) != ""
		for _, marker := range markersOf(line) {
			if isHostile(marker) || telling && !s.hostile {
				fields = append(fields, marker)
			}
		}
	}
	s.require(partHeader, fields)

	if s.hostile || s.path == "/" && s.isDistinctive() {
		s.reach = everywhere
	}
	// Hundreds of templates ask for an icon or a login page, and none is a better name for that than the shipped one.
	return s, s.hostile || s.isDistinctive() || s.path != "/" && !isOpen && (s.unusual > 0 || !s.isShipped())
}

// isShipped reports whether a shipped signature names its path.
func (s *step) isShipped() bool {
	return Shipped().Match(&capture.Event{Method: "GET", Target: s.path, Unrouted: true}) != nil
}

func (s *step) isDistinctive() bool { return s.unusual >= minUnusual }

func (s *step) reads() bool {
	return len(s.methods) != 1 || slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, s.methods[0])
}

// require adds the most telling of a part's markers: the hostile ones, and then the longest.
func (s *step) require(in part, markers []string) {
	weight := func(marker string) int {
		if isHostile(marker) {
			return maxMarker + len(marker)
		}
		return len(marker)
	}
	slices.SortFunc(markers, func(a, b string) int { return cmp.Or(weight(b)-weight(a), strings.Compare(a, b)) })
	markers = slices.Compact(markers)
	for _, marker := range markers[:min(len(markers), maxMarkers)] {
		s.conditions = append(s.conditions, condition{[]part{in}, []pattern{containing(marker)}})
		s.note(marker)
	}
}

func (s *step) note(text string) {
	isBreak := func(c rune) bool { return c == '_' || c > 'z' || !isWord(byte(c)) }
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		if !slices.Contains(everydayWords, word) {
			s.unusual += len(word)
		}
		s.routine = s.routine || slices.Contains(routineWords, word)
	}
	s.hostile = s.hostile || isHostile(text)
}

func isHostile(marker string) bool {
	return slices.ContainsFunc(hostileTexts, func(text string) bool {
		// The ";id" of a cookie or an ";identity" is no command.
		_, rest, found := strings.Cut(marker, text)
		return found && (rest == "" || !isWord(text[len(text)-1]) || !isWord(rest[0]) && rest[0] != '=')
	})
}

// markersOf splits fixed text where its order may vary: between parameters, lines and JSON's strings.
func markersOf(text string) (markers []string) {
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("&\n\""+gap, c) }) {
		isBoundary := strings.HasPrefix(piece, "--") || strings.HasPrefix(strings.ToLower(piece), "content-")
		if piece = strings.Trim(fold(strings.TrimRight(piece, `\`)), ":,[]}"); len(piece) >= minMarker && !isBoundary {
			markers = append(markers, strings.Clone(piece[:min(len(piece), maxMarker)]))
		}
	}
	return markers
}

var placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}|\{\{\w+\((?s:.*?)\) *\}\}|§[\w-]+§`)

// withGaps replaces each placeholder, and then those that held one.
func withGaps(text string) string {
	for range maxNesting {
		if !strings.Contains(text, "{{") && !strings.Contains(text, "§") {
			break
		}
		text = placeholder.ReplaceAllLiteralString(text, gap)
	}
	return text
}
