package alerts

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"antlion/internal/text/inert"
)

// maxRetryAfter keeps a mistaken header from silencing the sensor for days.
const maxRetryAfter = time.Hour

type failureKind int

const (
	transient     failureKind = iota // it may work in a moment
	misconfigured                    // no message will pass until the operator acts
	unclear                          // the fault may be the receiver's or this message's
	rejected                         // this message will never pass
)

// A failure says why a post failed. It wraps nothing, since the errors that it
// is made from hold the secret.
type failure struct {
	kind       failureKind
	reason     string
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.reason }

// A refusal is an answer other than success.
type refusal struct {
	status           int
	code, retryAfter string
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d", r.status) }

type diagnosis struct {
	kind   failureKind
	advice string
}

var (
	errorCode = regexp.MustCompile(`^[a-z_]{1,60}$`)

	badToken = diagnosis{misconfigured,
		"check ANTLION_SLACK_TOKEN against the Bot User OAuth Token of an installed app"}
	badWebhook    = diagnosis{misconfigured, "the webhook is mistyped or was removed; check ANTLION_SLACK_WEBHOOK"}
	archived      = diagnosis{misconfigured, "the channel is archived; restore it or use another"}
	forbidden     = diagnosis{misconfigured, "check that the app is allowed to post in the channel"}
	badMessage    = diagnosis{rejected, "it does not accept this message"}
	tooFast       = diagnosis{transient, "too many messages; try again shortly"}
	serverTrouble = diagnosis{transient, "it is having trouble; try again shortly"}

	diagnoses = map[string]diagnosis{
		"invalid_auth": badToken, "not_authed": badToken, "token_revoked": badToken, "token_expired": badToken,
		"account_inactive": badToken, "not_allowed_token_type": badToken,

		"invalid_token": badWebhook, "no_service": badWebhook, "no_service_id": badWebhook,
		"no_active_hooks": badWebhook, "no_team": badWebhook, "team_disabled": badWebhook,

		"is_archived": archived, "channel_is_archived": archived,
		"missing_scope":     {misconfigured, "give the app the chat:write scope and reinstall it"},
		"not_in_channel":    {misconfigured, "invite the bot to the channel with /invite"},
		"channel_not_found": {misconfigured, "check the channel (ANTLION_SLACK_CHANNEL, with a token) and invite the bot if it is private"},

		"invalid_blocks": badMessage, "invalid_blocks_format": badMessage, "msg_blocks_too_long": badMessage,
		"msg_too_long": badMessage, "no_text": badMessage, "thread_not_found": badMessage,
		"cannot_reply_to_message": badMessage, "restricted_action_thread_locked": badMessage,
		"restricted_action_non_threadable_channel": badMessage,

		"ratelimited": tooFast, "rate_limited": tooFast,
		"service_unavailable": serverTrouble, "request_timeout": serverTrouble,
		"internal_error": serverTrouble, "fatal_error": serverTrouble,
	}
)

// explain turns an error of slack-go into a failure, and nil into nil.
func (c *slackClient) explain(err error) *failure {
	if err == nil {
		return nil
	}
	var f *failure
	if r, ok := errors.AsType[*refusal](err); ok {
		f = r.failure()
	} else if api, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		f = (&refusal{status: http.StatusOK, code: api.Err}).failure()
	} else {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		f = &failure{reason: fmt.Sprintf("no usable answer from Slack (%v): check the address and the network", err)}
	}
	f.reason = inert.Line(hideSecrets(f.reason, c.cfg.Webhook, c.cfg.Token))
	return f
}

func (r *refusal) failure() *failure {
	answer := r.Error()
	if errorCode.MatchString(r.code) {
		answer += " with " + r.code
	}
	d := r.diagnose()
	return &failure{
		kind:       d.kind,
		reason:     fmt.Sprintf("Slack answered %s: %s", answer, d.advice),
		retryAfter: parseRetryAfter(r.retryAfter),
	}
}

func (r *refusal) diagnose() diagnosis {
	switch {
	case r.status == http.StatusTooManyRequests:
		return tooFast
	case r.status >= http.StatusInternalServerError, r.status == http.StatusRequestTimeout:
		return serverTrouble
	}
	if d, ok := diagnoses[r.code]; ok {
		return d
	}
	switch r.status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return badMessage
	case http.StatusOK, http.StatusForbidden:
		return forbidden
	}
	if r.status < http.StatusBadRequest {
		return diagnosis{misconfigured, "redirects are not followed; check that the URL is complete and current"}
	}
	return diagnosis{misconfigured, "check the URL"}
}

// parseRetryAfter reads seconds or a date, and gives zero for anything else.
func parseRetryAfter(header string) time.Duration {
	seconds, err := strconv.ParseFloat(header, 64)
	if date, dateErr := http.ParseTime(header); dateErr == nil {
		seconds = time.Until(date).Seconds()
	} else if err != nil || cmp.Less(seconds, 0) { // NaN is less than any number
		return 0
	}
	return time.Duration(min(max(seconds, 0), maxRetryAfter.Seconds()) * float64(time.Second))
}
