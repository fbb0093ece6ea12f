package alerts

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"
)

const (
	slackChannel = "slack" // its name in the outbox
	postTimeout  = 10 * time.Second
	maxAnswer    = 1 << 20
	minSecret    = 8 // shorter parts of a URL are not worth hiding
)

// A slackPost is a message as Slack takes it and as the outbox keeps it.
type slackPost struct {
	Text   string       `json:"text"`
	Blocks slack.Blocks `json:"blocks"`
}

// forSlack uses only the kinds of block in which Slack reads no markup. Its one
// link leads to the console.
func (m message) forSlack(consoleURL string) slackPost {
	blocks := []slack.Block{slack.NewHeaderBlock(plainText(m.title))}
	for _, text := range sections(m.lines) {
		blocks = append(blocks, slack.NewSectionBlock(plainText(text), nil, nil))
	}
	for _, code := range []string{m.excerpt, m.command} {
		if strings.TrimSpace(code) != "" {
			blocks = append(blocks, slack.NewRichTextBlock("", &slack.RichTextPreformatted{
				Type:     slack.RTEPreformatted,
				Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(code, nil)},
			}))
		}
	}
	if consoleURL != "" && m.page != "" {
		link := slack.NewRichTextSectionLinkElement(consoleURL+m.page, "Open in the console", nil)
		blocks = append(blocks, slack.NewRichTextBlock("", slack.NewRichTextSection(link)))
	}
	blocks = append(blocks, slack.NewContextBlock("", plainText(m.footer)))
	return slackPost{
		Text:   slackutilsx.EscapeMessage(strings.TrimSpace(m.title + " " + m.gist)),
		Blocks: slack.Blocks{BlockSet: blocks},
	}
}

// sections joins lines into as few texts as Slack takes. It counts bytes, which are never fewer than characters.
func sections(lines []string) (texts []string) {
	const maxSection = 3000
	for _, line := range lines {
		if last := len(texts) - 1; last >= 0 && len(texts[last])+len("\n")+len(line) <= maxSection {
			texts[last] += "\n" + line
		} else {
			texts = append(texts, line)
		}
	}
	return texts
}

func plainText(s string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: s, Emoji: new(false)}
}

type slackClient struct {
	cfg  Config
	http *http.Client
}

func newSlackClient(cfg Config) *slackClient {
	return &slackClient{cfg: cfg, http: &http.Client{Timeout: postTimeout, Transport: strictTransport{}}}
}

func (c *slackClient) traits() channelTraits {
	return channelTraits{key: slackChannel, name: "Slack", pace: sendInterval, threads: c.cfg.Token != ""}
}

func (c *slackClient) encode(a alert) ([]byte, error) {
	return json.Marshal(a.message(c.cfg).forSlack(c.cfg.ConsoleURL))
}

func (c *slackClient) deliver(ctx context.Context, p attempt) (string, *failure) {
	var post slackPost
	if err := json.Unmarshal(p.body, &post); err != nil {
		return "", &failure{kind: rejected, reason: err.Error()}
	}
	if p.bare {
		return c.post(ctx, slackPost{Text: post.Text}, "")
	}
	return c.post(ctx, post, p.thread)
}

// post sends p, as a reply if thread is one that it returned for this channel.
// It returns the thread that p starts, which a webhook cannot know.
func (c *slackClient) post(ctx context.Context, p slackPost, thread string) (string, *failure) {
	if c.cfg.Webhook != "" {
		msg := &slack.WebhookMessage{Text: p.Text, UnfurlLinks: new(false), UnfurlMedia: new(false)}
		if len(p.Blocks.BlockSet) > 0 {
			msg.Blocks = &p.Blocks
		}
		return "", c.explain(slack.PostWebhookCustomHTTPContext(ctx, c.cfg.Webhook, c.http, msg))
	}

	options := []slack.MsgOption{
		slack.MsgOptionText(p.Text, false),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(), slack.MsgOptionDisableMarkdown(),
	}
	if len(p.Blocks.BlockSet) > 0 {
		options = append(options, slack.MsgOptionBlocks(p.Blocks.BlockSet...))
	}
	inChannel := c.cfg.Channel + " "
	if ts, ok := strings.CutPrefix(thread, inChannel); ok {
		options = append(options, slack.MsgOptionTS(ts))
	}
	api := slack.New(c.cfg.Token, slack.OptionAPIURL(c.cfg.APIURL), slack.OptionHTTPClient(c.http))
	_, ts, err := api.PostMessageContext(ctx, c.cfg.Channel, options...)
	if err != nil {
		return "", c.explain(err)
	}
	if ts == "" { // slack-go takes any answer without an error code for success
		return "", &failure{kind: misconfigured, reason: "the answer did not come from Slack: check the API address"}
	}
	return inChannel + ts, nil
}

// hideSecrets hides a key, an address, and each part of that which might be a secret.
func hideSecrets(s, address, key string) string {
	secrets := []string{address, key}
	if u, err := url.Parse(address); err == nil {
		secrets = append(secrets, u.RawQuery, u.User.String())
		secrets = append(secrets, strings.Split(u.EscapedPath(), "/")...)
	}
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	return s
}

// strictTransport turns every answer but success into a *refusal. That keeps the
// error code, which slack-go discards for webhooks, and leaves no redirect for
// the client to follow with the secret.
type strictTransport struct{}

func (strictTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	answer.Body = http.MaxBytesReader(nil, answer.Body, maxAnswer)
	if answer.StatusCode >= http.StatusOK && answer.StatusCode < http.StatusMultipleChoices {
		answer.StatusCode = http.StatusOK // the only success that slack-go knows
		return answer, nil
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body) // the status is enough without it
	return nil, &refusal{
		status:     answer.StatusCode,
		code:       strings.TrimSpace(string(body)),
		retryAfter: answer.Header.Get("Retry-After"),
	}
}
