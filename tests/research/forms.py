from collections import defaultdict
from html.parser import HTMLParser


class Form(HTMLParser):
    """`values` is what a browser would send for the form in a page's content, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.template_depth, self.open = defaultdict(list), 0, None
        self.feed(html[html.index('<div class="em">') :].split("</form>")[0])
        self.values = dict(self.values)

    def handle_starttag(self, tag, attributes):
        facts = dict(attributes)
        self.template_depth += tag == "template"
        if self.template_depth:
            return
        if tag == "input" and facts["type"] != "file":
            if facts["type"] not in ("checkbox", "radio") or "checked" in facts:
                self.values[facts["name"]].append(facts.get("value", "on") or "")
        elif tag in ("select", "textarea"):
            self.open, self.first = (tag, facts["name"]), True
            self.values[facts["name"]].append("")
        elif tag == "option" and (self.first or "selected" in facts):
            self.values[self.open[1]][-1], self.first = facts["value"] or "", False

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]][-1] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.template_depth -= tag == "template"
        if tag in ("select", "textarea"):
            self.open = None
