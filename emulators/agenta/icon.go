package agenta

import "encoding/binary"

// icon draws a white ring on a dark square, as a one-image ICO file.
func icon() []byte {
	const side, fileHeader, bitmapHeader, pixels, mask = 16, 22, 40, 16 * 16 * 4, 16 * 4
	file := []byte{0, 0, 1, 0, 1, 0, side, side, 0, 0, 1, 0, 32, 0}
	// The bitmap's height counts the mask too, and its fourth word is one plane of 32 bits.
	for _, word := range []uint32{bitmapHeader + pixels + mask, fileHeader, bitmapHeader, side, 2 * side, 32<<16 | 1, 0, pixels, 0, 0, 0, 0} {
		file = binary.LittleEndian.AppendUint32(file, word)
	}
	for i := range side * side {
		x, y := 2*(i%side)-side+1, 2*(i/side)-side+1
		if square := x*x + y*y; 40 < square && square < 130 {
			file = append(file, 0xFF, 0xFF, 0xFF, 0xFF)
		} else {
			file = append(file, 0x3D, 0x2C, 0x1C, 0xFF)
		}
	}
	return append(file, make([]byte, mask)...)
}
