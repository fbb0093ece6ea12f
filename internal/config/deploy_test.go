package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// An unknown variable stops the sensor, so a renamed setting would break every deployment.
func TestDeployFilesNameOnlyRealVariables(t *testing.T) {
	known := []string{variableFor(fileKey)}
	for _, key := range TestSchema.Keys() {
		known = append(known, variableFor(key))
	}
	units, err := filepath.Glob("../../deploy/*.service")
	if err != nil || len(units) == 0 {
		t.Fatalf("found units %q: %v", units, err)
	}
	paths := []string{"Dockerfile", "README.md", "deploy/compose.yaml", "docs/deploy.md"}
	for _, unit := range units {
		paths = append(paths, "deploy/"+filepath.Base(unit))
	}
	variable := regexp.MustCompile(variablePrefix + `\w+`)
	for _, path := range paths {
		for _, name := range variable.FindAllString(readProjectFile(t, path), -1) {
			if !slices.Contains(known, name) {
				t.Errorf("%s names %s, which is no setting", path, name)
			}
		}
	}
}

func TestDeployGuideSettingsLoad(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(readProjectFile(t, "docs/deploy.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/deploy.md shows no settings")
	}
	for _, block := range blocks {
		given{file: block[1]}.load(t)
	}
}

// The container shares the host's network, so its settings alone keep the console private.
func TestComposeOpensOnlyTheDecoys(t *testing.T) {
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	if err := yaml.Unmarshal([]byte(readProjectFile(t, "deploy/compose.yaml")), &compose); err != nil {
		t.Fatal(err)
	}
	var environ []string
	for name, text := range compose.Services["antlion"].Environment {
		if !strings.HasPrefix(text, "${") {
			environ = append(environ, name+"="+text)
		}
	}
	wantEqual(t, given{env: strings.Join(environ, " ")}.load(t), given{args: "--bind ::"}.load(t))
}

func TestTheImageExposesTheDefaultPorts(t *testing.T) {
	want := "\nEXPOSE"
	for _, row := range TestSchema.blank().portSettings() {
		if row.fallback != "off" {
			want += " " + row.fallback
		}
	}
	if !strings.Contains(readProjectFile(t, "Dockerfile"), want+"\n") {
		t.Errorf("the Dockerfile lacks the line %q", want[1:])
	}
}

// The policy lets "antlion health" and "antlion doctor" reach these ports only.
func TestEgressPolicyHasTheDefaultPorts(t *testing.T) {
	line := regexp.MustCompile(`(?m)^define own_ports = .*`).FindString(readProjectFile(t, "deploy/egress.nft"))
	allowed := regexp.MustCompile(`\d+`).FindAllString(line, -1)
	for _, key := range append(TestSchema.blank().portKeys(), "console") {
		row, _ := TestSchema.rowFor(key)
		if port := row.fallback[strings.LastIndex(row.fallback, ":")+1:]; port != "off" && !slices.Contains(allowed, port) {
			t.Errorf("own_ports is %q, without the %s %q", allowed, key, port)
		}
	}
}
