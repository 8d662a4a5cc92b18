package connect

import _ "golang.org/x/crypto/x509roots/fallback" // the public authorities, for an image that has no file of them
