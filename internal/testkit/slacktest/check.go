package slacktest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Slack's limits, in characters or items.
const (
	maxNotification = 4000
	maxBlocks       = 50
	maxHeader       = 150
	maxText         = 3000
	maxField        = 2000
	maxItems        = 10 // a section's fields, a context's elements
)

// live matches what could mention someone or become a link.
var live = regexp.MustCompile(`(?i)<[!@#]|@(channel|here|everyone)|(https?|ftp)://|\bwww\.`)

// consolePage matches the only kind of link that a message may have.
var consolePage = regexp.MustCompile(`^https?://[^\s?#@]+/(payloads/[0-9a-f]{64}|events/[0-9a-f-]{36}|sensors)$`)

type post struct {
	Text        string `json:"text"`
	ThreadTS    string `json:"thread_ts"`
	Blocks      []node `json:"blocks"`
	UnfurlLinks *bool  `json:"unfurl_links"`
	UnfurlMedia *bool  `json:"unfurl_media"`
}

// A node is a block or anything inside one.
type node struct {
	Type     string `json:"type"`
	Text     text   `json:"text"`
	URL      string `json:"url"`
	Fields   []node `json:"fields"`
	Elements []node `json:"elements"`
}

// A text is a string in a leaf, and a leaf in a block.
type text struct {
	value string
	leaf  []node
}

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.value)
	}
	t.leaf = make([]node, 1)
	return json.Unmarshal(data, &t.leaf[0])
}

func postFromForm(form url.Values) (post, error) {
	p := post{Text: form.Get("text"), ThreadTS: form.Get("thread_ts")}
	p.UnfurlLinks = new(form.Get("unfurl_links") != "false")
	p.UnfurlMedia = new(form.Get("unfurl_media") != "false")
	if !form.Has("blocks") {
		return p, nil
	}
	err := json.Unmarshal([]byte(form.Get("blocks")), &p.Blocks)
	return p, err
}

func (p post) check() error {
	switch {
	case p.UnfurlLinks == nil || *p.UnfurlLinks || p.UnfurlMedia == nil || *p.UnfurlMedia:
		return errors.New("unfurling is on")
	case len(p.Blocks) > maxBlocks:
		return fmt.Errorf("%d blocks", len(p.Blocks))
	case len(linksOf(p.Blocks)) > 1:
		return errors.New("more than one link")
	case strings.ContainsAny(p.Text, "<>"):
		return errors.New("the notification is markup, and has an unescaped bracket")
	case live.MatchString(p.allText()):
		return fmt.Errorf("%q could mention or link", live.FindString(p.allText()))
	}
	return errors.Join(checkLength("notification", p.Text, maxNotification), checkNodes(p.Blocks, maxText))
}

func checkNodes(nodes []node, limit int) error {
	var errs []error
	for _, n := range nodes {
		errs = append(errs, n.check(limit))
	}
	return errors.Join(errs...)
}

func (n node) check(limit int) error {
	switch n.Type {
	case "plain_text", "text":
		return checkLength(n.Type, n.Text.value, limit)
	case "link":
		if !consolePage.MatchString(n.URL) {
			return fmt.Errorf("a link to %q, which is no page of a console", n.URL)
		}
		return checkLength(n.Type, n.Text.value, limit)
	case "header":
		limit = maxHeader
	case "section", "context":
		if items := len(n.Fields) + len(n.Elements); items > maxItems {
			return fmt.Errorf("a %s of %d items", n.Type, items)
		}
	case "rich_text", "rich_text_section", "rich_text_preformatted":
	default:
		return fmt.Errorf("type %q is not known to be inert", n.Type)
	}
	if len(n.children()) == 0 {
		return fmt.Errorf("an empty %s", n.Type)
	}
	return errors.Join(checkNodes(n.Text.leaf, limit), checkNodes(n.Fields, maxField), checkNodes(n.Elements, limit))
}

func checkLength(what, s string, limit int) error {
	if n := utf8.RuneCountInString(s); n < 1 || n > limit {
		return fmt.Errorf("%s of %d characters, outside 1 to %d", what, n, limit)
	}
	return nil
}

func (n node) children() []node { return slices.Concat(n.Text.leaf, n.Fields, n.Elements) }

func linksOf(nodes []node) (links []string) {
	for _, n := range nodes {
		if n.URL != "" {
			links = append(links, n.URL)
		}
		links = append(links, linksOf(n.children())...)
	}
	return links
}

func (p post) allText() string { return strings.Join(appendText([]string{p.Text}, p.Blocks), "\n") }

func appendText(lines []string, nodes []node) []string {
	for _, n := range nodes {
		if n.Text.value != "" {
			lines = append(lines, n.Text.value)
		}
		lines = appendText(lines, n.children())
	}
	return lines
}
