package profile

// Identifiers returns the names and ids by which a visitor could tell this
// install's container of a persona from any other.
func Identifiers(persona string, secret []byte) []string {
	b := newBuilder(func(purpose string) []byte { return draw(persona, secret, purpose) })
	return []string{b.Name, b.containerID(), b.hex("upper"), b.uuid("root"), b.uuid("boot id")}
}
