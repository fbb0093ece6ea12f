package console

import (
	"testing"

	"antlion/internal/testkit/slow"
)

func TestMain(m *testing.M) {
	slow.AllBut("TestEveryRouteIsClosed", "TestOpenAPI", "TestOverviewShowsWhatIsNew",
		"TestDetailPagesKeep", "TestTriageThroughForms", "TestSourcesAndCollections")
	m.Run()
}
