package broker_test

import (
	"testing"

	"github.com/hiroba/hiroba/internal/bus/bustest"
)

func TestBusContract(t *testing.T) {
	bustest.Run(t, func(t *testing.T) bustest.Fixture {
		broker, running := bustest.StartBroker(t, "127.0.0.1:0")
		return bustest.Fixture{Bus: running.Bus(), Broker: broker}
	})
}
