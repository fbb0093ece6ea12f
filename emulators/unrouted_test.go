package emulators_test

import (
	"testing"

	"antlion/emulators"
	"antlion/emulators/litellm"
)

func TestUnroutedDoesNotDependOnStatus(t *testing.T) {
	for s, paths := range map[*sensor]map[string]bool{
		start(t, litellm.New, t.TempDir()): {"/.env": true, "/v1/models": false, "/v1/models/": false, testCode: false},
		startAgent(t, emulators.Options{}): {"/no/such/path": true, "/config": false, "/static/none.js": true},
		startAgenta(t, emulators.Options{}): {
			"/api/no/such/path": true, "/api/auth/nothing": true, "/.env": true,
			"/api/apps": false, "/api/auth/jwt/jwks.json": false, "/apps": false,
		},
	} {
		for path, want := range paths {
			s.get(path)
			if e := s.lastEvent(); e.Unrouted != want {
				t.Errorf("%s %s (status %d): unrouted is %v", e.Persona, path, e.Status, e.Unrouted)
			}
		}
	}
}
