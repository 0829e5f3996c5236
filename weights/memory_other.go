//go:build !linux

package weights

import "github.com/edsrzf/mmap-go"

const anonymousAccess = mmap.RDWR

func (region) preferHugePages() {}

func (region) release() {}
