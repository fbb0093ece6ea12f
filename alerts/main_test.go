package alerts

import (
	"testing"

	"antlion/internal/testkit/slow"
)

func TestMain(m *testing.M) {
	slow.AllBut("TestFirstSightingAlerts", "TestWhatDoesNotAlert", "TestOutageAndRestart",
		"TestWebhookRetries", "TestFailedCommit", "TestRecordsHoldNoSecret")
	m.Run()
}
