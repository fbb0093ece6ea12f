package view

// overridden puts an override beside a verdict.
func overridden(verdict, override string) string {
	if override == "" {
		return verdict
	}
	return verdict + " (ruled " + override + ")"
}
