package fastapi

import "fmt"

// SwaggerUI describes an app's documentation page.
type SwaggerUI struct {
	Title  string // the app's
	Assets string // the folder that holds Swagger's script and style sheet
	Icon   string
	Root   string // the app's root path
}

// Handler serves the page.
func (s SwaggerUI) Handler() Handler {
	return Static(TypeHTML, fmt.Sprintf(`
    <!DOCTYPE html>
    <html>
    <head>
    <link type="text/css" rel="stylesheet" href="%[2]s/swagger-ui.css">
    <link rel="shortcut icon" href="%[3]s">
    <title>%[1]s - Swagger UI</title>
    </head>
    <body>
    <div id="swagger-ui"></div>
    <script src="%[2]s/swagger-ui-bundle.js"></script>
    <script>
    const ui = SwaggerUIBundle({
        url: '%[4]s/openapi.json',
        dom_id: '#swagger-ui',
        layout: 'BaseLayout',
        deepLinking: true,
        oauth2RedirectUrl: window.location.origin + '%[4]s/docs/oauth2-redirect',
        presets: [SwaggerUIBundle.presets.apis, SwaggerUIBundle.SwaggerUIStandalonePreset],
    })
    </script>
    </body>
    </html>
    `, s.Title, s.Assets, s.Icon, s.Root))
}
