"""A LangServe app whose model asks the test's script what to say. It prints the port on which it listens.

python langserve_app.py SCRIPT_URL
"""

import socket
import sys

import requests
import uvicorn
from fastapi import FastAPI
from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.output_parsers import StrOutputParser
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langserve import add_routes


class Scripted(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def _stream(self, messages, *_, **__):
        answer = requests.post(sys.argv[1], json=[message.content for message in messages], timeout=60).json()
        chunks = [AIMessageChunk("", additional_kwargs={"reasoning_content": answer["reasoning"]})]
        chunks += [AIMessageChunk(piece) for piece in answer["pieces"]]
        for index, (name, arguments) in enumerate(answer["calls"]):
            chunks.append(AIMessageChunk("", tool_call_chunks=[{"name": name, "id": "1", "index": index}]))
            halves = (arguments[:-6], arguments[-6:])
            chunks += [AIMessageChunk("", tool_call_chunks=[{"args": half, "index": index}]) for half in halves]
        chunks.append(AIMessageChunk("", response_metadata={"finish_reason": answer["finish"]}))
        return (ChatGenerationChunk(message=chunk) for chunk in chunks)

    def _generate(self, messages, *_, **__):
        return generate_from_stream(self._stream(messages))


app = FastAPI()
chain = ChatPromptTemplate([MessagesPlaceholder("messages")]) | Scripted()
add_routes(app, chain, path="/chat")
add_routes(app, chain | StrOutputParser(), path="/text")

listening = socket.create_server(("127.0.0.1", 0))
print(listening.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listening])
