"""Walks two metres and says hello, in CBOR. Needs paho-mqtt and cbor2.

    python3 walk.py [PORT]
"""
import sys

import cbor2
import paho.mqtt.client as mqtt

PLAYER, WORLD = "python", "lobby"


def send(kind, message):
    client.publish(f"world/{WORLD}/in/{PLAYER}/{kind}", cbor2.dumps(message))


def on_connect(*_):
    client.subscribe([(f"world/{WORLD}/out/{PLAYER}/#", 0), (f"world/{WORLD}/all/chat", 0)])
    send("cmd", {"op": "join"})


def on_message(_client, _userdata, received):
    kind, message = received.topic.rsplit("/", 1)[1], cbor2.loads(received.payload)
    if kind == "reply" and not message["ok"]:
        sys.exit(message["error"])
    elif kind == "reply":
        for seq in range(1, 11):  # One input is one tick: 20 cm at the default speed.
            send("input", {"seq": seq, "move": [1, 0]})
    elif kind == "snapshot":
        me = next(e for e in message["entities"] if e["id"] == f"@{PLAYER}")
        print("at", me["pos"], "after input", message["ack"])
        if message["ack"] == 10:
            client.unsubscribe(received.topic.replace("snapshot", "#"))
            send("chat", {"text": "hello from Python"})
    elif kind == "chat" and message["from"] == PLAYER:
        print("said", message["text"])
        client.disconnect()


# paho-mqtt 2 wants to be told which callbacks it calls; version 1 has only one kind.
client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2) if hasattr(mqtt, "CallbackAPIVersion") else mqtt.Client()
client.username_pw_set(PLAYER)
client.on_connect, client.on_message = on_connect, on_message
client.connect("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 1883)
client.loop_forever()
