package config_test

import (
	"antlion/internal/config"
	"antlion/internal/personas"
)

func init() { config.TestSchema = personas.Schema() }
