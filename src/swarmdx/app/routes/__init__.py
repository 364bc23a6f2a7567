"""The app's addresses. Each handler turns a request into a call on the workspace, and draws a screen."""
