package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A browser is a headless Chromium with a fresh profile, on one site.
type browser struct {
	t      *testing.T
	tab    context.Context
	site   string
	faults output
}

// startBrowser fails the test on a script error, a missing asset or a request to another site.
func startBrowser(t *testing.T, site string) *browser {
	t.Helper()
	b := launchBrowser(t, site)
	t.Cleanup(func() {
		if faults := b.faults.String(); faults != "" {
			t.Errorf("the browser saw:\n%s", faults)
		}
		if t.Failed() {
			b.screenshot("failure")
		}
	})
	return b
}

func launchBrowser(t *testing.T, site string) *browser {
	t.Helper()
	allocator, stopChromium := chromedp.NewExecAllocator(context.Background(), chromiumOptions(t)...)
	t.Cleanup(stopChromium)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	b := &browser{t: t, tab: tab, site: site}
	if err := chromedp.Listen(tab, b.watch); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return b
}

// chromiumOptions leaves --no-sandbox to chromedp, which passes it only as root.
func chromiumOptions(t *testing.T) []chromedp.ExecAllocatorOption {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("ANTLION_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		t.Skip("put chromium on PATH, or set ANTLION_TEST_CHROMIUM")
	}
	return append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// A page that asks for another site is reported, and reaches nothing.
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))
}

func (b *browser) watch(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		fmt.Fprintln(&b.faults, "script error:", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			fmt.Fprintln(&b.faults, "console.error:", cmp.Or(e.Args[0].Description, string(e.Args[0].Value)))
		}
	case *log.EventEntryAdded:
		// The network's errors include a 401 for a wrong password, so replies are judged below.
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			fmt.Fprintln(&b.faults, "browser error:", e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if b.isElsewhere(e.Request.URL) {
			fmt.Fprintln(&b.faults, "request to another site:", e.Request.URL)
		}
	case *network.EventResponseReceived:
		if isAsset := slices.Contains(assetTypes, e.Type); e.Response.Status >= 500 || isAsset && e.Response.Status >= 400 {
			fmt.Fprintln(&b.faults, "status", e.Response.Status, "for", e.Response.URL)
		}
	}
}

var assetTypes = []network.ResourceType{"Script", "Stylesheet", "Image", "Font"}

func (b *browser) isElsewhere(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.Host != "" && u.Scheme+"://"+u.Host != b.site
}

func act[T any](b *browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

func (b *browser) open(path string) {
	b.t.Helper()
	act(b, "opening "+path, chromedp.Navigate(b.site+path))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	act(b, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) typeInto(selector, text string) {
	b.t.Helper()
	act(b, "typing into "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b *browser) title() string {
	b.t.Helper()
	return act(b, "reading the title", chromedp.Title())
}

// await waits until a JavaScript condition holds. It asks from outside the
// page, so the wait outlasts a navigation.
func (b *browser) await(condition string) {
	b.t.Helper()
	eventually(b.t, condition, func() bool {
		ctx, cancel := context.WithTimeout(b.tab, patience)
		defer cancel()
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool](condition))
		return err == nil && holds
	})
}

func (b *browser) awaitText(text string) {
	b.t.Helper()
	b.await("document.body.innerText.includes(" + quote(text) + ")")
}

func (b *browser) awaitPath(path string) {
	b.t.Helper()
	b.await("document.readyState === 'complete' && location.pathname === " + quote(path))
}

// screenshot saves the window in the folder ANTLION_TEST_SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	dir := os.Getenv("ANTLION_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	file := filepath.Join(dir, strings.ReplaceAll(b.t.Name(), "/", "-")+"-"+name+".png")
	if err := os.WriteFile(file, act(b, "taking a screenshot", chromedp.CaptureScreenshot()), 0o600); err != nil {
		b.t.Error(err)
	}
}
