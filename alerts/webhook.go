package alerts

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"antlion/internal/text/inert"
)

const (
	webhookChannel = "webhook" // its name in the store
	webhookPace    = 10 * time.Millisecond
	webhookTimeout = 15 * time.Second // the least that Standard Webhooks recommends
	secretPrefix   = "whsec_"
)

// A SignedWebhook is a receiver of JSON, signed as Standard Webhooks specifies.
type SignedWebhook struct {
	// Secret is "whsec_" and a key in base64, or else the key itself.
	URL, Secret string
}

func (w SignedWebhook) check() error {
	switch {
	case w == SignedWebhook{}:
		return nil
	case w.URL == "":
		return errors.New("ANTLION_WEBHOOK_SECRET is set without ANTLION_WEBHOOK_URL")
	case !isWebURL(w.URL):
		return errors.New("ANTLION_WEBHOOK_URL is not a URL: it should look like https://receiver.example/antlion, without quotes")
	case w.Secret == "":
		return errors.New(`ANTLION_WEBHOOK_URL is set without ANTLION_WEBHOOK_SECRET: to make one, run echo "whsec_$(openssl rand -base64 32)"`)
	case len(w.key()) == 0:
		return errors.New("ANTLION_WEBHOOK_SECRET starts with whsec_, so the rest must be a key in base64")
	}
	return nil
}

// key is empty if the secret is malformed.
func (w SignedWebhook) key() []byte {
	encoded, ok := strings.CutPrefix(w.Secret, secretPrefix)
	if !ok {
		return []byte(w.Secret)
	}
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return nil
	}
	return key
}

func (w SignedWebhook) sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, w.key())
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

type webhookClient struct {
	SignedWebhook
	guard Guard
	http  *http.Client
}

func newWebhookClient(cfg Config) *webhookClient {
	return &webhookClient{cfg.SignedWebhook, cfg.Guard, &http.Client{Timeout: webhookTimeout, Transport: strictTransport{}}}
}

func (c *webhookClient) traits() channelTraits {
	return channelTraits{key: webhookChannel, name: "the webhook", pace: webhookPace, guarded: true}
}

// encode gives the alert its id, which thus lasts through retries and restarts.
func (c *webhookClient) encode(a alert) ([]byte, error) {
	r, ok := a.(recordable)
	if !ok {
		return nil, fmt.Errorf("the webhook has no record for %T", a)
	}
	rec := r.record(c.guard)
	rec.ID, rec.Version, rec.Timestamp = "msg_"+rand.Text(), recordVersion, rec.Timestamp.UTC()
	return json.Marshal(rec)
}

func (c *webhookClient) deliver(ctx context.Context, p attempt) (string, *failure) {
	var rec record
	if err := json.Unmarshal(p.body, &rec); err != nil {
		return "", &failure{kind: rejected, reason: err.Error()}
	}
	if err := c.post(ctx, rec.ID, p.body); err != nil {
		return "", c.explain(err)
	}
	return "", nil
}

func (c *webhookClient) post(ctx context.Context, id string, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", c.sign(id, timestamp, body))
	answer, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	_, _ = io.Copy(io.Discard, answer.Body) // only to keep the connection: the status has said yes
	return nil
}

// explain leaves out the answer's body, which may repeat the URL.
func (c *webhookClient) explain(err error) *failure {
	if r, ok := errors.AsType[*refusal](err); ok {
		d := diagnoseReceiver(r.status)
		return &failure{kind: d.kind, reason: fmt.Sprintf("the webhook answered %v: %s", r, d.advice), retryAfter: parseRetryAfter(r.retryAfter)}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	cause := err.Error()
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		cause = "name look-up: " + lookup.Err
	} else if op, ok := errors.AsType[*net.OpError](err); ok {
		cause = op.Err.Error()
	}
	cause = hideSecrets(cause, c.URL, c.Secret)
	if u, err := url.Parse(c.URL); err == nil { // some services put the secret in the host's name
		cause = strings.ReplaceAll(cause, u.Hostname(), "[host]")
	}
	return &failure{reason: fmt.Sprintf("no usable answer from the webhook (%s): check ANTLION_WEBHOOK_URL and the network", inert.Line(cause))}
}

func diagnoseReceiver(status int) diagnosis {
	switch status {
	case http.StatusTooManyRequests:
		return tooFast
	case http.StatusRequestTimeout:
		return serverTrouble
	case http.StatusInternalServerError:
		return diagnosis{unclear, serverTrouble.advice}
	case http.StatusUnauthorized:
		return diagnosis{misconfigured, "check that it has the same ANTLION_WEBHOOK_SECRET, and that both clocks are right"}
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone:
		return diagnosis{misconfigured, "check ANTLION_WEBHOOK_URL"}
	}
	switch {
	case status > http.StatusInternalServerError:
		return serverTrouble
	case status < http.StatusBadRequest:
		return diagnosis{misconfigured, "redirects are not followed; check that ANTLION_WEBHOOK_URL is complete and current"}
	}
	// Receivers give the same answers to a bad signature and to a body they dislike.
	return diagnosis{unclear, "check that it has the same ANTLION_WEBHOOK_SECRET and takes this type of message"}
}
