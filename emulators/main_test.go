package emulators_test

import (
	"testing"

	"antlion/internal/testkit/slow"
)

func TestMain(m *testing.M) {
	slow.AllBut("Example", "TestRouting", "TestChat$",
		"TestLiteLLMEscapesSucceed", "TestLiteLLMKeys", "TestAgentaAcceptsItsStolenKey", "TestGradioShowsSteps")
	m.Run()
}
