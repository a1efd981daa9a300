"""A service: runs an NPC that goes to greet each newcomer, and counts their visits.

    python3 greeter.py "$(hiroba token greeter --role service)" [PORT]
"""
import json
import sys

import paho.mqtt.client as mqtt

SERVICE, WORLD = "greeter", "lobby"


def command(op, **fields):
    client.publish(f"world/{WORLD}/in/{SERVICE}/cmd", json.dumps({"op": op, **fields}))


def on_connect(*_):
    client.subscribe([(f"world/{WORLD}/out/{SERVICE}/{kind}", 0) for kind in ("reply", "event", "snapshot")])
    command("join", spectate=True, rate=2)
    command("spawn", entity={"id": "guide", "transfer": "locked", "on_leave": "despawn"})


def on_message(_client, _userdata, received):
    message = json.loads(received.payload)
    if message.get("name") == "hiroba.joined" and message["data"]["player"] != SERVICE:
        command("data", player=message["data"]["player"])  # With no keys, it only reads.
    elif message.get("ok") and "player" in message and "id" not in message:
        player, visits = message["player"], (message.get("data") or {}).get("visits", 0) + 1
        command("data", id=f"{player}-{visits}", player=player, data={"visits": visits})
        command("say", to=player, text=f"Welcome to your visit number {visits}.")
        waiting.add(f"@{player}")
    for entity in message.get("entities", []):
        if entity["id"] in waiting:
            waiting.remove(entity["id"])
            x, y, z = entity["pos"]
            command("move", entity="guide", pos=[x, y, z + 1.5], teleport=True)


waiting = set()
client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2) if hasattr(mqtt, "CallbackAPIVersion") else mqtt.Client()
client.username_pw_set(SERVICE, sys.argv[1])
client.on_connect, client.on_message = on_connect, on_message
client.connect("127.0.0.1", int(sys.argv[2]) if len(sys.argv) > 2 else 1883)
client.loop_forever()
