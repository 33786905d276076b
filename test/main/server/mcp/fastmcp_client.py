"""Uses the server that a client's settings (the first argument) name, and prints what it saw."""

import asyncio
import json
import sys

from fastmcp import Client


async def use(server):
    messages = []

    async def on_progress(progress, total, message):
        messages.append(message)

    async with Client({"mcpServers": {"lab": server}}, progress_handler=on_progress) as client:
        tools = await client.list_tools()
        moved = await client.call_tool("scope_set", {"z": 3})
        image = await client.call_tool("scope_acquire_image", {})
        unasked = await client.call_tool("scope_line_scan", {"length": 4}, raise_on_error=False)

    return {
        "readOnly": {tool.name: tool.annotations.readOnlyHint for tool in tools},
        "moved": moved.structured_content,
        "image": [block.type for block in image.content],
        "unasked": [unasked.is_error, unasked.structured_content["reason"]],
        "messages": messages,
    }


print(json.dumps(asyncio.run(use(json.loads(sys.argv[1])))))
