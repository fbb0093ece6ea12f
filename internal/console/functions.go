package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/text/inert"
)

// functions are those that templates may call.
var functions = template.FuncMap{
	// Visitors' text goes through line or text, which make hidden characters visible.
	"line":   inert.Line,
	"text":   inert.Text,
	"defang": inert.Defang,
	"clip":   func(n int, s string) string { return inert.Clip(s, n) },
	"short":  func(id any) string { return fmt.Sprintf("%.12s", fmt.Sprint(id)) },
	"number": func(n any) string { return message.NewPrinter(language.English).Sprint(n) },
	"utc":    func(t time.Time) string { return t.UTC().Format(time.DateTime) },
	"ago":    func(t time.Time) string { return ago(time.Since(t)) },
	"term":   term,
	"search": searchURL,
	"upper":  strings.ToUpper,
	"lines":  func(s string) string { return inert.Text(strings.ReplaceAll(s, "\r\n", "\n")) },
	"pair":   func(first, second any) [2]any { return [2]any{first, second} },

	"squeeze":    func(s string) string { return strings.Join(strings.Fields(s), " ") },
	"elapsed":    func(from, to time.Time) string { return to.Sub(from).Round(time.Second).String() },
	"exports":    func(search string) []feedFile { return feedFiles("", search) },
	"narrow":     narrowQuery,
	"wholeTerm":  wholeTerm,
	"meaning":    func(activity any) string { return activityMeanings[capture.Activity(fmt.Sprint(activity))] },
	"rawBytes":   showRaw,
	"rawContent": decodedContent,
}

var activityMeanings = map[capture.Activity]string{
	capture.ActivityCodeExecution: "It touched the host, or sent code that tries to",
	capture.ActivityProductFlaw:   "It used another flaw of the product that the decoy imitates",
	capture.ActivityKeyAbuse:      "It called a model or managed the service with a key",
	capture.ActivityWebExploit:    "An exploit that is aimed at some other product",
	capture.ActivityProbe:         "A known look for a file, a panel or a product",
	capture.ActivityUse:           "An ordinary call to a route that the decoy serves",
	capture.ActivityUnknown:       "No route serves it, and no signature names it",
}

// term writes field:value for a query.
func term(field string, value any) string {
	text := fmt.Sprint(value)
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'()\`, r) }) {
		text = query.Quote(text)
	}
	return field + ":" + text
}

// searchURL returns the URL of a list with the query that these terms make.
func searchURL(list string, terms ...string) string {
	if q := strings.TrimSpace(strings.Join(terms, " ")); q != "" {
		return list + "?q=" + url.QueryEscape(q)
	}
	return list
}

func ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	}
	return fmt.Sprintf("%d days ago", d/(24*time.Hour))
}
