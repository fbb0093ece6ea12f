package geo_test

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/netip"
	"os"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"antlion/capture/geo"
)

func Example() {
	path, err := writeCityFile() // in place of GeoLite2-City.mmdb
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(path)

	db, err := geo.Open(geo.Config{Files: []string{path}})
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()

	// db.Lookup also fits capture.RecorderConfig's Locate.
	for _, addr := range []string{"192.0.2.7", "198.51.100.7"} {
		at := db.Lookup(netip.MustParseAddr(addr))
		fmt.Printf("%s: country %q, city %q\n", addr, at.Country, at.City)
	}
	// Output:
	// 192.0.2.7: country "SE", city "Kiruna"
	// 198.51.100.7: country "", city ""
}

// writeCityFile makes a temporary database that knows one network.
func writeCityFile() (path string, err error) {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "GeoLite2-City", IncludeReservedNetworks: true})
	if err != nil {
		return "", err
	}
	err = tree.Insert(&net.IPNet{IP: net.IP{192, 0, 2, 0}, Mask: net.CIDRMask(24, 32)}, mmdbtype.Map{
		"country": mmdbtype.Map{"iso_code": mmdbtype.String("SE")},
		"city":    mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String("Kiruna")}},
	})
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "example-*.mmdb")
	if err != nil {
		return "", err
	}
	_, err = tree.WriteTo(file)
	return file.Name(), errors.Join(err, file.Close())
}
