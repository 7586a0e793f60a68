"""The checker's HTML report, in headless Chromium. It shares its map with the writer's page."""

from pages import PageTest


class Report(PageTest):
    def test_it_shows_a_finding_an_ending_and_the_ways_into_a_knot(self) -> None:
        page = self.browser
        self.story.write_text("+ [Share] {1 / 0} -> END\n+ [Leave] -> street\n=== street\n<b>Rain</b>. -> END\n")
        self.troupe("check", "story.ink", "--html", "report.html")
        page.open((self.folder / "report.html").as_uri())
        page.wait_for("#findings", "division by zero")
        page.wait_for("#endings", "street <b>Rain</b>.")
        page.click("street", "#map-drawing")
        page.wait_for("#map-detail", "From(start)")
        page.evaluate("document.querySelector('#map-drawing .knot').focus()")
        page.press(" ")
        page.wait_until("document.activeElement.matches('.picked')")
