from engine import Program, Role, RoleContext


class Shorten(Role):
    """Asks for a shorter form of the longest of a few parents."""

    among: int = 3  # Fields are options in the graph file.

    async def propose(self, context: RoleContext) -> Program | None:
        parents = context.parents(self.among)
        if not parents:
            return None
        longest = max(parents, key=lambda parent: len(parent.code))
        share = context.rng.choice(["half", "two thirds"])
        return await context.write(f"Cut this to {share} of its length.", show=[longest])
