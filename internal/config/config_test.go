package config

import (
	"encoding/binary"
	"net/netip"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/spf13/pflag"

	"antlion/capture"
)

// TestSchema is the program's own. An external test file sets it, since the personas' list imports this package.
var TestSchema Schema

func portsOf(s Settings) (all [][]int) {
	for _, p := range s.Personas[:3] {
		all = append(all, p.Ports)
	}
	return all
}

// given is what an operator supplies. Its args and env are separated by spaces.
type given struct{ args, env, file string }

func (g given) prepare(t *testing.T) (*pflag.FlagSet, []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	env := strings.FieldsFunc(g.env, func(r rune) bool { return r == ' ' })
	if g.file != "" {
		if err := os.WriteFile("a.toml", []byte(g.file), 0o600); err != nil {
			t.Fatal(err)
		}
		env = append(env, "ANTLION_CONFIG=a.toml")
	}
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	TestSchema.AddFlags(flags, TestSchema.Keys()...)
	if err := flags.Parse(TestSchema.SpreadLists(strings.Fields(g.args))); err != nil || flags.NArg() > 0 {
		t.Fatalf("parse %q: %v, leaving %q", g.args, err, flags.Args())
	}
	return flags, env
}

func (g given) load(t *testing.T) Settings {
	t.Helper()
	s, err := TestSchema.Load(g.prepare(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func networks(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func TestDefaults(t *testing.T) {
	host, _ := os.Hostname()
	s := given{env: "ANTLION_TEST_PYTHON=x ANTLION_BIND= ANTLIONS=3", file: `name = ""`}.load(t)
	wantEqual(t, portsOf(s), [][]int{{4000}, {8000}, {7860}})
	wantEqual(t, s, Settings{
		Data: "./antlion-data", Bind: "127.0.0.1", Personas: s.Personas,
		Stream: Stream{MaxBytes: 1 << 30},
		Decoys: Decoys{Pace: true}, Baits: "antlion-data/baits", Console: Console{Addr: "127.0.0.1:9190"},
		Name: host, ReadTimeout: 30 * time.Second,
		Slack:  Slack{APIURL: "https://slack.com/api/"},
		Alerts: Alerts{MinSeverity: capture.SeverityLow, DigestInterval: time.Hour, SensorSilence: 10 * time.Minute, MaxPerHour: 30},
		Limits: capture.Limits{Connections: 2048, SourceConnections: 256, SourceRate: 200},
		Disk:   Disk{Budget: 5 << 30}, Confine: true,
	})
}

func TestPrecedence(t *testing.T) {
	s := given{
		args: "--litellm-port 0 --geoip flag",
		env:  "ANTLION_LITELLM_PORT=2 ANTLION_AGENTA_PORT=2\r ANTLION_GEOIP=env",
		file: "litellm-port = 3\nagenta-port = 3\nsmolagents-port = 3\ngeoip = ['file']",
	}.load(t)
	wantEqual(t, portsOf(s), [][]int{{0}, {2}, {3}})
	wantEqual(t, s.GeoIP, []string{"flag"})
}

func TestLists(t *testing.T) {
	for _, g := range []given{
		{args: "--trusted-proxy 192.0.2.1 --trusted-proxy 198.51.100.9/24,2001:db8::1"},
		{args: "--name x --trusted-proxy ::ffff:192.0.2.1 ::ffff:198.51.100.0/120 2001:db8::1 --bind ::"},
		{args: "--trusted-proxy=192.0.2.1 198.51.100.0/24 2001:db8::1%eth0"},
		{env: "ANTLION_TRUSTED_PROXY=192.0.2.1,198.51.100.0/24,2001:db8::1,"},
		{file: `trusted-proxy = ["192.0.2.1", "198.51.100.0/24", "2001:db8::1"]`},
		{file: `trusted-proxy = "192.0.2.1, 198.51.100.0/24, 2001:db8::1"`},
	} {
		wantEqual(t, g.load(t).TrustedProxies, networks("192.0.2.1/32", "198.51.100.0/24", "2001:db8::1/128"))
	}
}

func TestPorts(t *testing.T) {
	for _, g := range []given{
		{args: "--litellm-port 1 --litellm-port 4000,4001 --agenta-port 2,3 --agenta-port off"},
		{env: "ANTLION_LITELLM_PORT=4000,4001 ANTLION_AGENTA_PORT=OFF"},
		{file: "litellm-port = [4000, 4001]\nagenta-port = 'off'"},
		{file: "litellm-port = '4000, 4001'\nagenta-port = ['off']"},
	} {
		s := g.load(t)
		wantEqual(t, portsOf(s), [][]int{{4000, 4001}, nil, {7860}})
	}
}

func TestDecoys(t *testing.T) {
	for _, g := range []given{
		{args: "--pace=false --accept-any-key --model-name a b a --app-name c --accept-key sk-x"},
		{args: "--model-name a,b --pace false --accept-any-key true --app-name c --accept-key sk-x"},
		{env: "ANTLION_PACE=0 ANTLION_ACCEPT_ANY_KEY=yes ANTLION_MODEL_NAME=a,b ANTLION_APP_NAME=c ANTLION_ACCEPT_KEY=sk-x"},
		{file: "pace = false\naccept-any-key = true\nmodel-name = ['a', 'b']\napp-name = 'c'\naccept-key = ['sk-x']"},
	} {
		wantEqual(t, g.load(t).Decoys, Decoys{Models: []string{"a", "b"}, Apps: []string{"c"}, Keys: []string{"sk-x"}, AnyKey: true})
	}
}

func TestValuesAreNormalised(t *testing.T) {
	t.Setenv("HOME", "/home/op")
	s := given{args: "--data=~/pit --bind [::1] --slack-api-url http://example.com/api --alert-min-severity HIGH"}.load(t)
	wantEqual(t, []string{s.Data, s.Bind, s.Slack.APIURL, s.Alerts.MinSeverity.String()},
		[]string{"/home/op/pit", "::1", "http://example.com/api/", "high"})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# sensor\nname = \"Linköping\"\nagenta-port = 81\n"
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	wide := func(order binary.ByteOrder) string {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune(windows)))
		return string(data)
	}
	for _, file := range []string{clean, windows, wide(binary.LittleEndian), wide(binary.BigEndian)} {
		if s := (given{file: file}).load(t); s.Name != "Linköping" || portsOf(s)[1][0] != 81 {
			t.Errorf("%q gave %+v", file, s)
		}
	}
}

func TestErrors(t *testing.T) {
	for want, g := range map[string]given{
		`a.toml:3: unknown setting "litelm-port"; did you mean litellm-port?`:     {file: "name = 'a'\r\n\r\nlitelm-port = 1\r\nagain = 1"},
		`a.toml:1: unknown setting "read_timeout"; did you mean read-timeout?`:    {file: "read_timeout = '1s'"},
		`a.toml:2: unknown setting "slack.token"; did you mean slack-token?`:      {file: "\n[slack]\ntoken = 'SECRET'"},
		`a.toml:1: unknown setting "slackwebhook"; did you mean slack-webhook?`:   {file: "slackwebhook = 'SECRET'"},
		`a.toml:1: unknown setting "colour"; the settings are data, bind,`:        {file: "colour = 1"},
		`a.toml:2: agenta-port: invalid value "70000": want a port`:               {file: "\nagenta-port = 70000"},
		`a.toml:1: bind: want one value, not a list`:                              {file: "bind = ['a']"},
		`a.toml:1: name: want a string in quotes`:                                 {file: "name = true"},
		`a.toml:1: geoip: item 2: want a string`:                                  {file: "geoip = ['a', 1]"},
		`a.toml:1: bind: not valid TOML`:                                          {file: "bind = 0.0.0.0"},
		`a.toml:1: slack-token: not valid TOML`:                                   {file: "slack-token = 1SECRET"},
		`a.toml:2: not valid TOML`:                                                {file: "\nslack-token: SECRET"},
		`a.toml:1: slack-webhook: invalid value: want a URL`:                      {file: "slack-webhook = 'SECRET'"},
		`a.toml:1: not valid TOML; replace the line's no-break spaces`:            {file: "name =\u00a0'a'"},
		`a.toml:2: key name is already defined`:                                   {file: "name = 'a'\nname = 'b'"},
		`a.toml is larger than the limit of 256 KiB`:                              {file: strings.Repeat("#", maxFileSize+1)},
		`--config: open b.toml: no such file`:                                     {args: "--config b.toml", file: "name = 'a'"},
		`unknown variable ANTLION_SLACK_WEBHOK; did you mean ANTLION_SLACK_WEBHO`: {env: "ANTLION_SLACK_WEBHOK=SECRET"},
		`unknown variable ANTLION_DATA_DIR; did you mean ANTLION_DATA?`:           {env: "ANTLION_DATA_DIR=x"},
		`ANTLION_SLACK_TOKEN: invalid value: want the token alone`:                {env: `ANTLION_SLACK_TOKEN="SECRET"`},
		`ANTLION_READ_TIMEOUT: invalid value "30": want a positive time`:          {env: "ANTLION_READ_TIMEOUT=30"},
		`--bind: invalid value "0.0.0.0:80": want an IP address or host name`:     {args: "--bind 0.0.0.0:80"},
		`ANTLION_HONEYTOKEN: invalid value: item 1: want NAME=VALUE`:              {env: "ANTLION_HONEYTOKEN=SECRETSECRETSECRET"},
		`item 1: want a VALUE of 16 to 1024 characters`:                           {env: "ANTLION_HONEYTOKEN=SECRETSECRETSECRET=="},
		`honeytoken: invalid value: item 1: want a VALUE of 16`:                   {file: "honeytoken = 'A=" + strings.Repeat("SECRET", 200) + "'"},
		`item 1: want a VALUE of printable ASCII`:                                 {file: "honeytoken = 'A=SECRET and more words'"},
		`item 2: an earlier item has the same NAME`:                               {env: "ANTLION_HONEYTOKEN=A=SECRETSECRETSECRET,A=SECRETSECRETSECRET2"},
		`a.toml:2: honeytoken: not valid TOML`:                                    {file: "honeytoken = [\nSECRET==,\n]"},
		`--bind: invalid value "192.0.2.300"`:                                     {args: "--bind 192.0.2.300"},
		`--data: invalid value "": want a path`:                                   {args: "--data="},
		`--name: invalid value "a\x1b"`:                                           {args: "--name a\x1b"},
		`--alert-ignore: invalid value "192.0.2.0/33"`:                            {args: "--alert-ignore 192.0.2.0/33"},
		`--alert-min-severity: invalid value "none"`:                              {args: "--alert-min-severity none"},
		`--alert-digest-interval: invalid value "1ms": want at least 1s`:          {args: "--alert-digest-interval 1ms"},
		`--alert-max-per-hour: invalid value "0"`:                                 {args: "--alert-max-per-hour 0"},
		`litellm-port lists 81 twice`:                                             {args: "--litellm-port 81,81"},
		`every decoy is off`:                                                      {args: "--litellm-port off --agenta-port off --smolagents-port off"},
		`--agenta-port: invalid value "off,81": want a port`:                      {args: "--agenta-port off,81"},
		`a.toml:1: agenta-port: invalid value "": want a port`:                    {file: "agenta-port = []"},
		`--pace: invalid value "slow": want true or false`:                        {args: "--pace slow"},
		`litellm-port and agenta-port are both 4000`:                              {args: "--agenta-port 4000"},
	} {
		_, err := TestSchema.Load(g.prepare(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("got %v\nwant %s, without a secret", err, want)
		}
	}
}

func TestPlantedTokens(t *testing.T) {
	want := map[string]string{"AWS_ACCESS_KEY_ID": "AKIAEXAMPLEEXAMPLE00", "KEY": "c29tZSBjYW5hcnk="}
	wantEqual(t, given{env: "ANTLION_HONEYTOKEN=AWS_ACCESS_KEY_ID=AKIAEXAMPLEEXAMPLE00,KEY=c29tZSBjYW5hcnk="}.load(t).Honeytokens, want)
	wantEqual(t, given{file: "honeytoken = [\n'AWS_ACCESS_KEY_ID=AKIAEXAMPLEEXAMPLE00',\n'KEY=c29tZSBjYW5hcnk=']"}.load(t).Honeytokens, want)
}

func TestDataDirIgnoresOtherValues(t *testing.T) {
	dir, err := TestSchema.DataDir(given{env: "ANTLION_AGENTA_PORT=http", file: "data = 'pit'"}.prepare(t))
	if dir != "pit" || err != nil {
		t.Errorf("got %q, %v", dir, err)
	}
	if _, err := TestSchema.DataDir(given{env: "ANTLION_DATE=pit"}.prepare(t)); err == nil {
		t.Error("a mistyped variable would send the command to the wrong folder")
	}
}

func TestSecretsHaveNoFlag(t *testing.T) {
	flags, _ := given{}.prepare(t)
	wantEqual(t, slices.DeleteFunc(TestSchema.Keys(), func(key string) bool { return flags.Lookup(key) != nil }),
		[]string{"honeytoken", "slack-webhook", "slack-token", "webhook-url", "webhook-secret", "nats-password"})
}
