package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
)

func TestDownloadsVaryAndAreRecognised(t *testing.T) {
	here, elsewhere := Neutral(), Neutral()
	elsewhere.Name = "other"
	for _, file := range []string{"a.sh", "", "a.json", "x86"} {
		sizes := map[int]bool{}
		for i := range 50 {
			url := fmt.Sprintf("http://192.0.2.%d/%s", i, file)
			content := here.DownloadContent("GET", url)
			sizes[len(content)] = true
			if !bytes.Equal(content, here.DownloadContent("HEAD", url)) || bytes.Equal(content, elsewhere.DownloadContent("GET", url)) {
				t.Errorf("%s does not follow from the URL and the machine", url)
			}
			if !IsDownload(content) || !IsDownload(bytes.TrimSuffix(content, []byte("\n"))) || IsDownload(append(content, "id\n"...)) {
				t.Errorf("%s is not told from a visitor's file", url)
			}
		}
		if len(sizes) < 5 {
			t.Errorf("%q has only the sizes %v", file, sizes)
		}
	}
	if receipt := here.DownloadContent("POST", "http://192.0.2.1/x86"); len(receipt) > 50 || !json.Valid(receipt) {
		t.Errorf("a POST got %.80q", receipt)
	}
}
