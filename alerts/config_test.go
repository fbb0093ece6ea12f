package alerts

import (
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"antlion/internal/testkit/slacktest"
)

func TestErrorsSayWhatToFixAndKeepTheSecret(t *testing.T) {
	slack := slacktest.New(t)
	hook, api, token := slack.WebhookURL, slack.APIURL, slacktest.Token
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	for want, cfg := range map[string]Config{
		"no destination":                {},
		"keep one":                      {Webhook: hook, Token: token},
		"WEBHOOK is not a URL":          {Webhook: token},
		"without quotes":                {Webhook: `"` + hook + `"`},
		"should look like https":        {Webhook: hook + "%zz"},
		"has its own channel":           {Webhook: hook, Channel: "C1"},
		"without ANTLION_SLACK_TOKEN":   {Channel: "C1", APIURL: api},
		"without ANTLION_SLACK_CHANNEL": {Token: token, APIURL: api},
		"holds a URL":                   {Token: hook, Channel: "C1", APIURL: api},
		"is not a token":                {Token: "Bearer " + token, Channel: "C1", APIURL: api},
		"holds a token":                 {Token: "C1", Channel: token, APIURL: api},
		"API address":                   {Token: token, Channel: "C1", APIURL: "slack"},
		"minimum severity":              {Webhook: hook, MinSeverity: 9},
		"digest interval":               {Webhook: hook, DigestInterval: -time.Hour},
		"alerts an hour":                {Webhook: hook, MaxPerHour: -1},
		"ignored source":                {Webhook: hook, Ignore: make([]netip.Prefix, 1)},
		"no_service: the webhook":       {Webhook: hook + "x"},
		"invalid_auth: check":           {Token: token + "x", Channel: slacktest.Channel, APIURL: api},
		"channel_not_found: check":      {Token: token, Channel: "C1", APIURL: api},
		"certificate":                   {Webhook: untrusted.URL + "/services/" + slacktest.Secret},
	} {
		_, err := SendTest(t.Context(), cfg)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), slacktest.Secret) {
			t.Errorf("want an error with %q and without the secret, got %v", want, err)
		}
	}
}

func TestSendTest(t *testing.T) {
	slack := slacktest.New(t)
	for i, cfg := range []Config{
		{Webhook: slack.WebhookURL + "\r\n", Sensor: "pit-1"},
		{Token: slacktest.Token + "\n", Channel: slacktest.Channel, APIURL: strings.TrimSuffix(slack.APIURL, "/"), Sensor: "pit-1"},
	} {
		if _, err := SendTest(t.Context(), cfg); err != nil {
			t.Fatal(err)
		}
		wantText(t, slack.Messages()[i].Text, "Test alert", "pit-1")
	}
}
