package sim_test

import (
	"antlion/internal/sim"
	"antlion/internal/testkit/hosttest"
)

func init() { sim.ProfileOf = hosttest.Profile }
