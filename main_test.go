package mdsync_test

import (
	"testing"

	"github.com/mdsync/mdsync/internal/engine/device/devicetest"
)

func TestMain(m *testing.M) {
	devicetest.Select()
	m.Run()
}
