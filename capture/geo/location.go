package geo

// Location is what the GeoIP files say of an address. A field they lack is zero.
type Location struct {
	Country   string  `json:"country"` // ISO 3166-1 alpha-2
	City      string  `json:"city"`
	Latitude  float64 `json:"latitude,omitzero"`
	Longitude float64 `json:"longitude,omitzero"`
	ASN       uint32  `json:"asn"`
	Org       string  `json:"org"`
}
