from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.api.pixels import jpeg_response
from annotations.models import Image
from annotations.storage import picture_of
from oralsite.projects.roles import SEE_RESULTS

LONGEST_SIDE = 256


class WindowForm(forms.Form):
    x = forms.IntegerField(min_value=0)
    y = forms.IntegerField(min_value=0)
    width = forms.IntegerField(min_value=1)
    height = forms.IntegerField(min_value=1)


@require_safe
def window(request: HttpRequest, image_id: int) -> HttpResponse:
    """A small picture of one box of an image. It shows a sample, also before that is frozen."""
    image = get_object_or_404(Image.objects.visible_to(request.user, SEE_RESULTS), pk=image_id)
    form = WindowForm(request.GET)
    if not form.is_valid():
        raise Http404
    x, y, width, height = (form.cleaned_data[name] for name in form.fields)
    if x + width > image.width or y + height > image.height:
        raise Http404
    return jpeg_response(picture_of(image).preview((x, y, width, height), LONGEST_SIDE))
